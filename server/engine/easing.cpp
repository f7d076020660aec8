#include "server/engine/easing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace cued::engine {
namespace {

using Curve = std::shared_ptr<const std::vector<float>>;
using std::numbers::pi;

// Four parabolas, each half as wide as the next.
double bounceIn(double x) {
    const double place = 2.75 * (1 - x);
    const auto [middle, low] = place < 1     ? std::pair{0.0, 0.0}
                               : place < 2   ? std::pair{1.5, 0.75}
                               : place < 2.5 ? std::pair{2.25, 0.9375}
                                             : std::pair{2.625, 0.984375};
    return 1 - low - (place - middle) * (place - middle);
}

// The `in` curve of each family, in Ease's order. Back and Elastic are tuned differently for `inOut`.
constexpr std::array<double (*)(double x, bool inOut), 10> families{
    [](double x, bool) { return 1 - std::cos(x * pi / 2); },
    [](double x, bool) { return std::pow(x, 2); },
    [](double x, bool) { return std::pow(x, 3); },
    [](double x, bool) { return std::pow(x, 4); },
    [](double x, bool) { return std::pow(x, 5); },
    [](double x, bool) { return x == 0 ? 0 : std::exp2(10 * x - 10); },
    [](double x, bool) { return 1 - std::sqrt(1 - x * x); },
    [](double x, bool inOut) { return x * x * (x + (inOut ? 2.5949095 : 1.70158) * (x - 1)); },
    [](double x, bool inOut) {
        return x == 0 ? 0 : std::exp2(10 * x - 10) * std::cos((x - 1) * 2 * pi / (inOut ? 0.45 : 0.3));
    },
    [](double x, bool) { return bounceIn(x); },
};

double eased(Ease ease, double x) {
    if (ease == Ease::linear) return x;
    const auto index = static_cast<std::size_t>(ease) - 1;
    const auto in = families.at(index / 3);
    if (index % 3 == 0) return in(x, false);
    if (index % 3 == 1) return 1 - in(1 - x, false);
    return x < 0.5 ? in(2 * x, true) / 2 : 1 - in(2 - 2 * x, true) / 2;
}

Curve clampedCurve(const std::vector<double>& values) {
    auto curve = std::make_shared<std::vector<float>>();
    for (const double value : values) curve->push_back(static_cast<float>(std::clamp(value, 0.0, 1.0)));
    return curve;
}

Curve sampled(Ease ease) {
    constexpr int steps = 1024;
    std::vector<double> values;
    for (int step = 0; step <= steps; ++step)
        values.push_back(eased(ease, static_cast<double>(step) / steps));
    return clampedCurve(values);
}

}  // namespace

Curve curveOf(const Easing& easing) {
    if (!easing.values.empty()) return clampedCurve(easing.values);
    thread_local std::array<Curve, 1 + 3 * families.size()> named;
    Curve& curve = named.at(static_cast<std::size_t>(easing.ease));
    if (!curve) curve = sampled(easing.ease);
    return curve;
}

}  // namespace cued::engine
