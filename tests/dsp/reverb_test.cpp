#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/dsp/rig.hpp"

namespace cued::test {
namespace {

// The dry sound is hard left, so the right side holds only the reverb.
dsp::Voicing sentTo(dsp::Reverb& reverb, float send = 1) {
    return {.gain = unity, .pan = -1, .send = send, .reverb = &reverb};
}

Audio inRoom(const dsp::Room& room, const Samples& sound, double ms, const RigSetup& setup = {}) {
    dsp::Reverb reverb(setup.rate, setup.block, room);
    Rig rig(setup);
    rig.reverb = &reverb;
    return rig.render({{{sound}, always(sentTo(reverb))}}, ms);
}

// Four cycles under a window: about an octave wide.
Samples pip(double hz, int rate) {
    Samples samples = sine(hz, 0.5, static_cast<std::size_t>(4 * rate / hz), rate);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] *= static_cast<float>(std::pow(
            std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(samples.size())), 2));
    }
    return samples;
}

// Twice the time that the remaining energy takes to fall from -5 to -35 dB.
double decayMsAt(double hz, const dsp::Room& room, int rate = 48000) {
    const Audio audio = inRoom(room, pip(hz, rate), 1.2 * room.decayMs, {.rate = rate});
    const double total = std::pow(rms(audio.right()), 2) * static_cast<double>(audio.frames());
    double left = total;
    int frames = 0;
    for (const float sample : audio.right()) {
        left -= sample * sample;
        if (left < total * std::pow(10, -0.5) && left > total * std::pow(10, -3.5)) ++frames;
    }
    return 2000.0 * frames / rate;
}

double correlation(View a, View b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) /
           (rms(a) * rms(b) * static_cast<double>(a.size()));
}

TEST_CASE("the reverb decays in the stated time") {
    for (const float decayMs : {400.0F, 1500.0F, 5000.0F}) {
        CHECK(decayMsAt(500, {.decayMs = decayMs}) == doctest::Approx(decayMs).epsilon(0.08));
    }
    for (const int rate : {8000, 96000})
        CHECK(decayMsAt(250, {}, rate) == doctest::Approx(1500).epsilon(0.08));
}

TEST_CASE("damping shortens the treble") {
    CHECK(decayMsAt(8000, {.damping = 0}) == doctest::Approx(1500).epsilon(0.08));
    CHECK(decayMsAt(8000, {.damping = 0.5F}) < 750);
    CHECK(decayMsAt(8000, {.damping = 1}) < 450);
}

TEST_CASE("the predelay holds the reverb back by its length") {
    const auto onset = [](float ms) {
        return framesAbove(inRoom({.predelayMs = ms}, {0.5F}, 300).right(), 0).at(0);
    };
    CHECK(onset(200) - onset(0) == 9600);
}

TEST_CASE("the reverb returns the power that it is sent, differently on each speaker") {
    const Samples sound = noise(0.1, 96000);
    for (const float decayMs : {300.0F, 3000.0F}) {
        const Audio audio = inRoom({.decayMs = decayMs, .damping = 0}, sound, 2000);
        CHECK(std::abs(decibels(rms(audio.between(1500, 2000).right()) / rms(sound))) < 1.5);
    }
    const Audio tail = inRoom({}, {0.5F}, 600, {.layout = dsp::Layout::surround71}).between(100, 600);
    CHECK(peak(tail.channels[2]) + peak(tail.channels[3]) == 0);
    for (const int speaker : {1, 4, 5, 6, 7}) {
        CHECK(std::abs(decibels(rms(tail.channels[speaker]) / rms(tail.left()))) < 2);
        CHECK(std::abs(correlation(tail.channels[speaker], tail.left())) < 0.25);
    }
}

TEST_CASE("morphing the room and moving the send make no click") {
    dsp::Reverb reverb(48000, 256, {});
    Rig rig;
    rig.reverb = &reverb;
    int block = 0;
    rig.beforeBlock = [&](double) {
        if (++block % 37 == 0)
            reverb.morphTo(block % 2 == 0 ? dsp::Room{4000, 0, 3} : dsp::Room{200, 1, 147}, block % 3 * 4000);
    };
    const auto sending = [&](double ms) {
        return sentTo(reverb, static_cast<int>(ms / 70) % 2 == 1 ? 0.2F : 0);
    };
    const Audio audio = rig.render({{{lowTone(2000)}, sending}}, 2000);
    CHECK(peak(audio.right()) > 0.03);
    CHECK(maxStep(audio.right()) < clickStep * peak(audio.right()) / 0.5);
}

TEST_CASE("a morph arrives at its room, and the reverb stops once it has died away") {
    dsp::Reverb reverb(48000, 256, {.decayMs = 20000});
    Rig rig;
    rig.reverb = &reverb;
    CHECK_FALSE(reverb.ringing());
    rig.render({pip(500, 48000)}, sentTo(reverb), 200);
    reverb.morphTo({.decayMs = 600}, 4800);
    const Audio audio = rig.render({}, 600);
    CHECK(reverb.ringing());
    CHECK(std::abs(decibels(rms(audio.between(400, 600).right()) / rms(audio.between(200, 400).right())) +
                   20) < 3);
    const Audio end = rig.render({}, 1000);
    CHECK_FALSE(reverb.ringing());
    CHECK(peak(end.between(900, 1000)) == 0);
}

}  // namespace
}  // namespace cued::test
