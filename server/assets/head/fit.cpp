#include "server/assets/head/fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <complex>
#include <numbers>
#include <stdexcept>

#include "server/dsp/head_grid.hpp"

namespace cued::assets {
namespace {

using dsp::HeadFit;
using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Complex = std::complex<double>;

constexpr Index terms = HeadFit::terms;
constexpr Index taps = HeadFit::taps;
constexpr Index bins = 256;
constexpr double turn = 2 * std::numbers::pi;

double hzOf(Index bin) {
    return (static_cast<double>(bin) + 0.5) * HeadFit::rate / (2 * bins);
}
Index binOf(double hz) {
    return std::min(static_cast<Index>(hz * 2 * bins / HeadFit::rate), bins - 1);
}

// Eigen compiles slowly, so all its work goes through these few functions, on one type of matrix.
template <class Entry>
Matrix tabulate(Index rows, Index columns, Entry entry) {
    Matrix matrix(rows, columns);
    for (Index column = 0; column < columns; ++column) {
        for (Index row = 0; row < rows; ++row) matrix(row, column) = entry(row, column);
    }
    return matrix;
}
Matrix times(const Matrix& a, const Matrix& b) {
    return a * b;
}
Matrix transposed(const Matrix& a) {
    return a.transpose();
}
// For a positive definite `a`, whose diagonal is raised by the share `ridge` of its mean.
Matrix solve(Matrix a, const Matrix& b, double ridge) {
    a.diagonal().array() += ridge * a.diagonal().mean();
    return a.llt().solve(b);
}

// Spectra are columns, with all the real parts above the imaginary ones. Responses alternate left and right.
Complex binAt(const Matrix& spectra, Index bin, Index column) {
    return {spectra(bin, column), spectra(bins + bin, column)};
}

template <class Entry>
Matrix tabulateSpectra(Index columns, Entry entry) {
    Matrix spectra(2 * bins, columns);
    for (Index column = 0; column < columns; ++column) {
        for (Index bin = 0; bin < bins; ++bin) {
            const Complex value = entry(bin, column);
            spectra(bin, column) = value.real();
            spectra(bins + bin, column) = value.imag();
        }
    }
    return spectra;
}

Matrix fourier(Index length, double rate, double shiftHz = 0) {
    return tabulateSpectra(length, [&](Index bin, Index t) {
        return std::polar(1.0, -turn * (hzOf(bin) + shiftHz) * static_cast<double>(t) / rate);
    });
}

Matrix spectraOf(const Measurements& measured, double shiftHz = 0) {
    const Index length = std::ssize(measured.all[0].responses[0]);
    const auto sample = [&](Index t, Index response) {
        return measured.all[response / 2].responses[response % 2][t];
    };
    return times(fourier(length, measured.rate, shiftHz),
                 tabulate(length, 2 * std::ssize(measured.all), sample));
}

double chord(dsp::Direction a, dsp::Direction b) {
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

// How much of the sphere each response stands for. Each ear's shares add up to 1.
Matrix areaShares(const Measurements& measured) {
    Matrix shares = tabulate(2 * std::ssize(measured.all), 1, [&](Index response, Index) {
        double crowding = 0;
        for (const Measurement& other : measured.all) {
            crowding +=
                std::exp(-std::pow(chord(measured.all[response / 2].direction, other.direction) / 0.2, 2));
        }
        return 1 / crowding;
    });
    return shares *= 2 / shares.sum();
}

// Each response's power over the average of both ears' power. Outside the band that a loudspeaker can
// measure, the level at the band's edge carries on.
Matrix equalisedPower(const Measurements& measured) {
    const Matrix shares = areaShares(measured);
    const Index lowest = binOf(140);
    const Index highest = binOf(std::min(19000.0, 0.45 * measured.rate));
    Matrix equalised = Matrix::Zero(bins, shares.rows());
    // The room's echoes ripple faster than the bins, so each bin is taken at three places.
    for (const double third : {-1, 0, 1}) {
        const Matrix spectra = spectraOf(measured, third * (hzOf(1) - hzOf(0)) / 3);
        const Matrix power = tabulate(bins, spectra.cols(), [&](Index bin, Index response) {
            return std::norm(binAt(spectra, std::clamp(bin, lowest, highest), response)) + 1e-30;
        });
        const Matrix average = times(power, shares);
        equalised += tabulate(bins, power.cols(),
                              [&](Index bin, Index r) { return power(bin, r) / average(bin, 0) / 3; });
    }
    return equalised;
}

// To about the ear's own resolution.
Matrix smoothed(const Matrix& power) {
    constexpr double deviationOctaves = 0.05;
    Matrix smoothing = tabulate(bins, bins, [&](Index to, Index from) {
        return std::exp(-0.5 * std::pow(std::log2(hzOf(from) / hzOf(to)) / deviationOctaves, 2));
    });
    for (Index bin = 0; bin < bins; ++bin) smoothing.row(bin) /= smoothing.row(bin).sum();
    return times(smoothing, power);
}

// By way of the cepstrum.
Matrix minimumPhase(const Matrix& power) {
    const Matrix waves = fourier(bins, HeadFit::rate);
    const Matrix toCepstrum =
        tabulate(bins, bins, [&](Index t, Index bin) { return waves(bin, t) * (t == 0 ? 1 : 2) / bins; });
    const Matrix levels =
        tabulate(bins, power.cols(), [&](Index bin, Index r) { return std::log(power(bin, r)) / 2; });
    const Matrix logs = times(times(waves, toCepstrum), levels);
    return tabulateSpectra(power.cols(), [&](Index bin, Index r) { return std::exp(binAt(logs, bin, r)); });
}

// How much an error counts: as a ratio rather than a difference, and about equally in each octave that is
// heard.
Matrix importanceOf(const Matrix& power) {
    return tabulate(bins, power.cols(), [&](Index bin, Index response) {
        const double hz = hzOf(bin);
        return 1 / ((hz + 300) * (1 + std::pow(hz / 14500, 8)) * (power(bin, response) + 0.001));
    });
}

// The products of each pair of a column's entries.
Matrix pairProducts(const Matrix& a) {
    return tabulate(terms * terms, a.cols(), [&](Index pair, Index column) {
        return a(pair % terms, column) * a(pair / terms, column);
    });
}

// Fits filters × weights to the responses, by solving for each in turn while the other is held.
class Factoring {
public:
    explicit Factoring(const Matrix& power)
        : power_(power), importance_(importanceOf(power)), waves_(fourier(taps, HeadFit::rate)) {
        constexpr int roundsAtMinimumPhase = 3;
        constexpr int rounds = 22;
        aimAt(minimumPhase(power));
        filters = tabulate(taps, terms, [](Index tap, Index term) { return tap == term ? 1 : 0; });
        solveWeights();
        for (int round = 0; round < rounds; ++round) {
            // The ear hears the level and not the phase, so the later rounds accept whatever phase has come
            // out.
            if (round >= roundsAtMinimumPhase) followPhase();
            solveFilters();
            solveWeights();
        }
    }

    Matrix spectra() const { return times(times(waves_, filters), weights); }

    Matrix filters;  // taps × terms
    Matrix weights;  // terms × responses

private:
    void aimAt(const Matrix& phases) {
        weightedAim_ = tabulateSpectra(phases.cols(), [&](Index bin, Index r) {
            const Complex phase = binAt(phases, bin, r);
            return phase * (importance_(bin, r) * std::sqrt(power_(bin, r) / (std::norm(phase) + 1e-30)));
        });
    }

    // The phase drifts slowly the same way for many rounds, so aiming ahead of it saves most of them.
    void followPhase() {
        constexpr double lead = 0.9;
        const Matrix now = spectra();
        if (lastSpectra_.size() == 0) lastSpectra_ = now;
        aimAt(now + lead * (now - lastSpectra_));
        lastSpectra_ = now;
    }

    void solveWeights() {
        const Matrix basis = transposed(times(waves_, filters));
        const Matrix parts = pairProducts(basis);
        const Matrix overlaps = tabulate(parts.rows(), bins, [&](Index pair, Index bin) {
            return parts(pair, bin) + parts(pair, bins + bin);
        });
        const Matrix normals = times(overlaps, importance_);
        weights = times(basis, weightedAim_);
        for (Index r = 0; r < weights.cols(); ++r) {
            const auto normal = [&](Index a, Index b) { return normals(a * terms + b, r); };
            weights.col(r) = solve(tabulate(terms, terms, normal), weights.col(r), 1e-9);
        }
    }

    void solveFilters() {
        const Matrix byLag =
            times(times(pairProducts(weights), transposed(importance_)), waves_.topRows(bins));
        const Matrix normal = tabulate(taps * terms, taps * terms, [&](Index a, Index b) {
            return byLag(a / taps * terms + b / taps, std::abs(a % taps - b % taps));
        });
        Matrix aim = times(transposed(waves_), times(weightedAim_, transposed(weights)));
        aim.resize(taps * terms, 1);
        filters = solve(normal, aim, 1e-9);
        filters.resize(taps, terms);
        orthonormalise();
    }

    // Keeps the terms from cancelling each other, which would cost the weights their precision.
    void orthonormalise() {
        for (Index term = 0; term < terms; ++term) {
            for (Index earlier = 0; earlier < term; ++earlier) {
                const double overlap = filters.col(term).dot(filters.col(earlier));
                filters.col(term) -= overlap * filters.col(earlier);
                weights.row(earlier) += overlap * weights.row(term);
            }
            const double size = filters.col(term).norm() + 1e-30;
            filters.col(term) /= size;
            weights.row(term) *= size;
        }
    }

    Matrix power_;
    Matrix importance_;
    Matrix waves_;
    Matrix weightedAim_;
    Matrix lastSpectra_;
};

// The delay that the fitted pair lacks, in the band where the ear compares phases.
double missingLag(const Matrix& measured, const Matrix& fitted, Index direction) {
    constexpr int reachUs = 1000;
    constexpr int stepUs = 2;
    std::array<double, 2 * reachUs / stepUs + 1> agreement{};
    for (Index bin = binOf(300); bin < binOf(1500); ++bin) {
        const auto across = [&](const Matrix& spectra) {
            return std::arg(binAt(spectra, bin, 2 * direction) *
                            std::conj(binAt(spectra, bin, 2 * direction + 1)));
        };
        const double perUs = turn * hzOf(bin) * 1e-6;
        const Complex step = std::polar(1.0, perUs * stepUs);
        Complex phase = std::polar(1.0, across(measured) - across(fitted) - perUs * reachUs);
        for (double& sum : agreement) {
            sum += phase.real();
            phase *= step;
        }
    }
    return static_cast<double>((std::ranges::max_element(agreement) - agreement.begin()) * stepUs - reachUs) *
           1e-6;
}

// Radial interpolation from a row for each measurement to a row for each node. It passes through the
// measurements, and bridges gaps, such as the one below the head, without overshooting.
Matrix onGrid(const Measurements& measured, const Matrix& values) {
    constexpr double rounding = 0.004;  // of the point that a cone would have at each measurement
    const auto nearness = [&](dsp::Direction from, Index to) {
        const double apart = chord(from, measured.all[to].direction);
        return 100 - std::sqrt(apart * apart + rounding);
    };
    const Index count = values.rows();
    const auto between = [&](Index a, Index b) { return nearness(measured.all[a].direction, b); };
    const Matrix sources = transposed(solve(tabulate(count, count, between), values, 1e-8));
    std::vector<dsp::Direction> nodes(HeadFit::nodes);
    for (int node = 0; node < HeadFit::nodes; ++node) nodes[node] = dsp::directionOfNode(node);
    return transposed(times(sources, tabulate(count, HeadFit::nodes, [&](Index to, Index node) {
                                return nearness(nodes[node], to);
                            })));
}

std::shared_ptr<const HeadFit> packed(const Matrix& filters, const Matrix& grid) {
    auto fit = std::make_shared<HeadFit>();
    const double unit = grid.leftCols(2 * terms).cwiseAbs().maxCoeff() / INT16_MAX;
    for (int node = 0; node < HeadFit::nodes; ++node) {
        for (Index i = 0; i < 2 * terms; ++i)
            fit->weights[node][i] = static_cast<std::int16_t>(std::lround(grid(node, i) / unit));
        fit->leftLagSeconds[node] = static_cast<float>(grid(node, 2 * terms));
    }
    for (Index tap = 0; tap < taps; ++tap) {
        for (Index term = 0; term < terms; ++term)
            fit->filters[tap][term] = static_cast<float>(filters(tap, term) * unit);
    }
    return fit;
}

}  // namespace

std::shared_ptr<const HeadFit> fitHead(const Measurements& measurements) {
    const Matrix spectra = spectraOf(measurements);
    const Factoring factors(smoothed(equalisedPower(measurements)));
    const Matrix fitted = factors.spectra();
    const Matrix values =
        tabulate(std::ssize(measurements.all), 2 * terms + 1, [&](Index direction, Index i) {
            if (i < 2 * terms) return factors.weights(i % terms, 2 * direction + i / terms);
            return missingLag(spectra, fitted, direction) + measurements.all[direction].leftLagSeconds;
        });
    const Matrix grid = onGrid(measurements, values);
    if (!std::isfinite(grid.sum() + factors.filters.sum()))
        throw std::runtime_error("its responses cannot be fitted");
    return packed(factors.filters, grid);
}

}  // namespace cued::assets
