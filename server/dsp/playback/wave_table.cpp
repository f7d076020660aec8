#include "server/dsp/playback/wave_table.hpp"

#include <kissfft/kissfft.hh>

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace cued::dsp {
namespace {

using std::numbers::pi;
using Polynomial = std::array<double, WaveTable::terms>;

constexpr int maxHarmonics = 1024;

// Web Audio scales each wave to a peak of 1, and a band-limited edge overshoots by this much.
constexpr double gibbsPeak = 1.178979744;

// The amplitude of sin(harmonic × phase).
double harmonicLevel(Waveform wave, int harmonic) {
    const bool odd = harmonic % 2 == 1;
    switch (wave) {
        case Waveform::square:
            return odd ? 4 / (pi * harmonic * gibbsPeak) : 0;
        case Waveform::sawtooth:
            return (odd ? 2 : -2) / (pi * harmonic * gibbsPeak);
        case Waveform::triangle:
            return odd ? (harmonic % 4 == 1 ? 8 : -8) / (pi * pi * harmonic * harmonic) : 0;
        case Waveform::sine:
            break;
    }
    return harmonic == 1 ? 1 : 0;
}

// Chebyshev's extrema. They include both ends, so neighbouring segments meet.
double fittingPoint(int point) {
    return -std::cos(pi * point / (WaveTable::terms - 1)) / 2;
}

// The polynomial that is 1 at one fitting point and 0 at the others.
Polynomial lagrangeBasis(int point) {
    Polynomial product{1};
    for (int other = 0; other < WaveTable::terms; ++other) {
        if (other == point) continue;
        const double root = fittingPoint(other);
        for (int power = WaveTable::terms - 1; power >= 0; --power) {
            const double raised = power > 0 ? product[power - 1] : 0;
            product[power] = (raised - root * product[power]) / (fittingPoint(point) - root);
        }
    }
    return product;
}

WaveTable buildTable(Waveform wave, int harmonics) {
    const int segments = 2 * harmonics;
    const kissfft<double> inverse(segments, true);
    std::vector<std::complex<double>> spectrum(segments);
    std::vector<std::complex<double>> values(segments);
    std::vector<Polynomial> polynomials(segments);
    for (int point = 0; point < WaveTable::terms; ++point) {
        const auto turn = std::polar(1.0, 2 * pi * (fittingPoint(point) + 0.5) / segments);
        std::complex<double> phase = 1;
        for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
            phase *= turn;
            spectrum[harmonic] = harmonicLevel(wave, harmonic) * phase;
        }
        inverse.transform(spectrum.data(), values.data());
        const Polynomial basis = lagrangeBasis(point);
        for (int segment = 0; segment < segments; ++segment) {
            for (int power = 0; power < WaveTable::terms; ++power) {
                polynomials[segment][power] += values[segment].imag() * basis[power];
            }
        }
    }

    WaveTable table{.segments = segments};
    for (int power = 0; power < WaveTable::terms; ++power) {
        for (int segment = 0; segment < segments + WaveTable::overlap; ++segment) {
            table.coefficients.push_back(static_cast<float>(polynomials[segment % segments][power]));
        }
    }
    return table;
}

template <Waveform wave>
const std::vector<WaveTable>& sharedTables() {
    static const auto tables = [] {
        // A sine's second table adds no harmonic, only finer segments.
        const int most = wave == Waveform::sine ? 2 : maxHarmonics;
        std::vector<WaveTable> built;
        // Every count up to 8, then four to the octave.
        for (int harmonics = 1, step = 1; harmonics <= most; harmonics += step) {
            built.push_back(buildTable(wave, harmonics));
            if (harmonics == 8 * step) step *= 2;
        }
        return built;
    }();
    return tables;
}

}  // namespace

const std::vector<WaveTable>& waveTables(Waveform wave) {
    switch (wave) {
        case Waveform::square:
            return sharedTables<Waveform::square>();
        case Waveform::sawtooth:
            return sharedTables<Waveform::sawtooth>();
        case Waveform::triangle:
            return sharedTables<Waveform::triangle>();
        case Waveform::sine:
            break;
    }
    return sharedTables<Waveform::sine>();
}

}  // namespace cued::dsp
