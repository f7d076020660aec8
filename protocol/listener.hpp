#pragma once

#include <cmath>

#include <cued/error.hpp>
#include <cued/options.hpp>

// The listener's rules, which the library applies before the daemon does.
namespace cued::protocol {

inline constexpr Vec3 usualForward{0, 0, -1};
inline constexpr Vec3 usualUp{0, 1, 0};

// Zero stays zero.
inline Vec3 unit(const Vec3& v) {
    const double length = std::hypot(v.x, v.y, v.z);
    return length > 0 ? Vec3{v.x / length, v.y / length, v.z / length} : Vec3{};
}

// Of unit length, and at right angles.
struct ListenerAxes {
    Vec3 right;
    Vec3 up;
    Vec3 back;
};

// Throws `badField` if the listener faces no definite way.
inline ListenerAxes axesOf(const Listener& listener) {
    const auto cross = [](const Vec3& a, const Vec3& b) {
        return Vec3{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    };
    const Vec3 forward = unit(listener.forward.over(usualForward));
    if (forward == Vec3{}) throw Error{ErrorCode::badField, R"(field "forward" must not be zero)"};
    const Vec3 side = cross(forward, unit(listener.up.over(usualUp)));
    if (std::hypot(side.x, side.y, side.z) < 1e-9)
        throw Error{ErrorCode::badField, R"(field "forward" must not be parallel to "up", nor "up" zero)"};
    const Vec3 right = unit(side);
    return {right, cross(right, forward), {-forward.x, -forward.y, -forward.z}};
}

// `listener`, with the coordinates that are given.
inline Listener updated(Listener listener, const Listener& given) {
    const auto take = [&](Point Listener::* member, const Vec3& atFirst) {
        if (given.*member) listener.*member = (given.*member).over((listener.*member).over(atFirst));
    };
    take(&Listener::at, {});
    take(&Listener::forward, usualForward);
    take(&Listener::up, usualUp);
    take(&Listener::velocity, {});
    return listener;
}

}  // namespace cued::protocol
