// Writes the game's sound files into the folder given, in place of a sound designer's recordings.
#include <array>
#include <cmath>
#include <fstream>
#include <functional>
#include <string>

namespace {

constexpr int rate = 24'000;

double wave(double turns) {
    return std::sin(2 * M_PI * turns);
}

// 16-bit mono.
bool writeWav(const std::string& path, double seconds, const std::function<double(double)>& signal) {
    std::ofstream file{path, std::ios::binary};
    const auto put = [&](long value, int bytes) -> std::ostream& {
        for (int i = 0; i < bytes; ++i) file.put(static_cast<char>(value >> 8 * i));
        return file;
    };
    const long frames = std::lround(seconds * rate);
    file << "RIFF";
    put(36 + 2 * frames, 4) << "WAVEfmt ";
    for (const auto& [value, bytes] : {std::pair{16, 4}, {1, 2}, {1, 2}, {rate, 4}, {2 * rate, 4}, {2, 2}})
        put(value, bytes);
    put(16, 2) << "data";
    put(2 * frames, 4);
    for (long i = 0; i < frames; ++i) put(std::lround(32'767 * signal(static_cast<double>(i) / rate)), 2);
    return file.flush().good();
}

// A note that starts and ends in silence, `t` seconds in. Its pitch is in semitones from the A at 220 Hz.
double pluck(int pitch, double t, double seconds) {
    const double turns = 220 * std::exp2(pitch / 12.0) * t;
    const double fading = 1 - t / seconds;
    return std::fmin(t / 0.005, 1) * fading * fading * (wave(turns) + 0.3 * fading * wave(2 * turns));
}

// Eight bars of two seconds: an arpeggio over a bass.
double theme(double t) {
    constexpr std::array<std::array<int, 3>, 4> chords{{{0, 3, 7}, {-4, 0, 3}, {-7, -4, 0}, {-5, -1, 2}}};
    constexpr std::array<int, 16> pattern{0, 1, 2, 4, 3, 2, 1, 2, 0, 2, 3, 5, 4, 3, 2, 1};
    const auto eighth = static_cast<std::size_t>(t * 4);
    const auto& chord = chords.at(eighth / 16);
    const int tone = pattern.at(eighth % 16);
    return 0.2 * pluck(chord.at(tone % 3) + tone / 3 * 12, std::fmod(t, 0.25), 0.25) +
           0.25 * pluck(chord[0] - 12, std::fmod(t, 1), 1);
}

double wasp(double t) {
    const double turns = 170 * t + 0.2 * wave(7 * t);
    double sum = 0;
    for (int harmonic = 1; harmonic <= 24; ++harmonic) sum += wave(harmonic * turns) / harmonic;
    return 0.2 * sum;
}

double ghost(double t) {
    const double turns = 390 * t + 12 * wave(t / 2) + 0.3 * wave(6 * t);
    return 0.3 * wave(turns) + 0.1 * wave(3 * turns) + 0.04 * wave(7 * turns);
}

}  // namespace

int main(int argc, char** argv) {
    const std::string folder = argc > 1 ? argv[1] : ".";
    bool written = writeWav(folder + "/theme.wav", 16, theme) && writeWav(folder + "/wasp.wav", 1, wasp) &&
                   writeWav(folder + "/ghost.wav", 2, ghost);
    for (const int take : {1, 2, 3}) {
        const auto step = [&](double t) {
            return 0.2 * pluck(take - 14, t, 0.09) + 0.08 * std::exp(-60 * t) * pluck(9 + 3 * take, t, 0.09);
        };
        written = written && writeWav(folder + "/step" + std::to_string(take) + ".wav", 0.09, step);
    }
    return written ? 0 : 1;
}
