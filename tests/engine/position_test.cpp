#include "tests/engine/rig.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace cued::test {

namespace {

constexpr double degree = std::numbers::pi / 180;

double dot(const Vec3& a, const Vec3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Vec3 unit(const Vec3& v) {
    const double length = std::sqrt(dot(v, v));
    return {v.x / length, v.y / length, v.z / length};
}

std::string pointText(const Vec3& v) {
    return fill("[$,$,$]", {v.x, v.y, v.z});
}

}  // namespace

TEST_CASE_FIXTURE(Panned, "equal-power panning follows Web Audio for any pose of the listener") {
    std::mt19937 random{7};
    const auto any = [&] {
        std::uniform_real_distribution<double> coordinate{-10, 10};
        return Vec3{coordinate(random), coordinate(random), coordinate(random)};
    };
    send("loop cue:flat at:[0,0,0] spatial:{rolloff:0}");
    for (int i = 0; i < 60; ++i) {
        const Vec3 listener = any(), forward = any(), up = any(), sound = any();
        send("listener at:$ forward:$ up:$; place cue:flat at:$",
             {pointText(listener), pointText(forward), pointText(up), pointText(sound)});
        const Vec3 offset{sound.x - listener.x, sound.y - listener.y, sound.z - listener.z};
        // A sound behind is panned like its mirror image in front.
        const double azimuth =
            std::atan2(dot(offset, unit(cross(forward, up))), std::abs(dot(offset, unit(forward))));
        const double angle = (azimuth + 90 * degree) / 2;
        const auto measured = gains();
        CHECK(measured[0] == near(std::cos(angle), 0.001));
        CHECK(measured[1] == near(std::sin(angle), 0.001));
    }
}

TEST_CASE_FIXTURE(Panned, "the distance models follow Web Audio, with the distance clamped first") {
    constexpr double reference = 2;
    constexpr double most = 40;
    for (const double rolloff : {0.0, 0.5, 1.0, 1.5}) {
        for (const double distance : {0.5, 2.0, 7.0, 30.0, 500.0}) {
            const double d = std::clamp(distance, reference, most);
            const std::pair<const char*, double> models[] = {
                {"inverse", reference / (reference + rolloff * (d - reference))},
                {"linear", 1 - std::min(rolloff, 1.0) * (d - reference) / (most - reference)},
                {"exponential", std::pow(d / reference, -rolloff)},
            };
            for (const auto& model : models) {
                INFO(std::string{model.first}, " at ", distance, " with rolloff ", rolloff);
                send(
                    "stop cue:flat; loop cue:flat at:[0,$,0] spatial:{model:$ refDistance:$ maxDistance:$ "
                    "rolloff:$}",
                    {distance, model.first, reference, most, rolloff});
                CHECK(power() == near(model.second));
            }
        }
    }
}

TEST_CASE_FIXTURE(Panned, "by default level is 1 over distance, from 1 to 10000") {
    send("loop cue:flat at:[0,0,-0.5]");
    CHECK(power() == near(1));
    send("place cue:flat at:[3,0,4]");
    CHECK(power() == near(0.2));
    send("place cue:flat at:[1e6,0,0]");
    CHECK(ask("get cue:flat")["loudness"] == near(1e-4, 1e-9));
}

TEST_CASE_FIXTURE(Panned, "a linear model whose two distances are equal stays finite") {
    send("loop cue:flat at:[0,0,-9] spatial:{model:linear refDistance:5 maxDistance:5 rolloff:0.25}");
    CHECK(power() == near(0.75));
}

TEST_CASE_FIXTURE(Panned, "a cone follows Web Audio") {
    send("loop cue:flat at:[0,0,-1] spatial:{cone:{innerDeg:60 outerDeg:200 outerGain:0.2}}");
    CHECK(power() == near(1));
    for (const double away : {0, 29, 45, 80, 101, 180}) {
        send("set cue:flat facing:[$,0,$]", {3 * std::sin(away * degree), 3 * std::cos(away * degree)});
        CHECK(power() == near(1 - 0.8 * std::clamp((away - 30) / (100 - 30), 0.0, 1.0), 0.001));
    }
}

TEST_CASE_FIXTURE(Stocked, "planar panning goes by the x offset over maxDistance") {
    send("listener at:[100,50]; loop cue:flat at:[0,0] spatial:{panning:planar maxDistance:20 rolloff:0}");
    for (const double x : {-50, -20, -5, 0, 10, 20, 90}) {
        send("place cue:flat at:[$,57]", {100 + x});
        const double angle = (std::clamp(x / 20, -1.0, 1.0) + 1) * 45 * degree;
        const auto measured = gains();
        CHECK(measured[0] == near(std::cos(angle)));
        CHECK(measured[1] == near(std::sin(angle)));
    }
}

TEST_CASE_FIXTURE(Panned, "cull fades over the last tenth, and is silent beyond") {
    send("loop cue:flat at:[0,0,-90] spatial:{cull:true maxDistance:100 rolloff:0}");
    CHECK(power() == near(1));
    send("place cue:flat at:[0,0,-95]");
    CHECK(power() == near(0.5));
    send("place cue:flat at:[0,0,-100.1]");
    CHECK(power() == 0);
}

TEST_CASE_FIXTURE(Stocked, "the nearest spatial setting wins, field by field") {
    send("configure spatial:{panning:equalpower model:linear refDistance:1 maxDistance:9 rolloff:0.1}");
    send("load cue:flat path:flat.wav options:{spatial:{refDistance:2 maxDistance:10 rolloff:0.2}}");
    send("source source:1 at:[0,0,-6] spatial:{maxDistance:12 rolloff:0.3}");
    send("loop cue:flat source:1 spatial:{rolloff:0.5}");
    CHECK(power() == near(1 - 0.5 * (6 - 2) / (12 - 2)));
    send("configure spatial:{model:inverse}");
    CHECK(power() == near(2 / (2 + 0.5 * (6 - 2))));
}

TEST_CASE_FIXTURE(Panned, "a positioned stereo file is mixed to mono") {
    give("wide", {{Samples(480, 0.4F), Samples(480, 0.1F)}});
    send("loop cue:wide at:[5,0,0]");
    const auto measured = gains();
    CHECK(measured[0] == near(0));
    CHECK(measured[1] == near(0.2));
}

TEST_CASE_FIXTURE(Stocked, "the listener refuses a pose with no sides, whichever part was given") {
    CHECK(ask("listener up:[0,0,3]") == refused("bad-field", "parallel"));
    CHECK(ask("listener up:[0,0,0]") == refused("bad-field", "up"));
    CHECK(ask("listener forward:[1,2,3] up:[-2,-4,-6]") == refused("bad-field", "parallel"));
    CHECK(ask("listener forward:[0,1e-9,0] up:[0,0,1e9]") == has("ok:true"));
}

TEST_CASE_FIXTURE(
    Rig, "through the head, the nearer ear is louder at any distance, and turning round swaps them") {
    give("hiss", {{noise(0.2, 4800)}});
    send("loop cue:hiss at:[0,0,0]");
    const auto rightOverLeftDb = [&] {
        const Audio audio = run(130).between(settleMs, 130);
        return decibels(rms(audio.right()) / rms(audio.left()));
    };
    CHECK(rightOverLeftDb() == near(0, 0.01));
    for (const double x : {0.2, 1.0, 50.0}) {
        send("listener forward:[0,0,-1]; place cue:hiss at:[$,0,0]", {x});
        CHECK(rightOverLeftDb() > 6);
        send("listener forward:[0,0,1]");
        CHECK(rightOverLeftDb() < -6);
    }
}

TEST_CASE_FIXTURE(Rig, "through the head, a stereo file is placed and attenuated") {
    give("wide", {{noise(0.5, 4800, 1), noise(0.1, 4800, 2)}});
    send("play cue:wide at:[5,0,0]");
    const Audio audio = run(100);
    CHECK(rms(audio.right()) > 2 * rms(audio.left()));
    CHECK(rms(audio.right()) < rms(noise(0.5, 4800)) / 4);
}

TEST_CASE("a sound swept through the listener does not click") {
    for (const char* panning : {"hrtf", "equalpower"}) {
        Stocked rig;
        rig.send("loop cue:tone at:[-1,0,0] spatial:{panning:$}", {panning});
        for (int i = -10; i <= 10; ++i) {
            rig.send("place cue:tone at:[$,0,0]", {i / 10.0});
            rig.run(15);
        }
        CHECK(maxStep(rig.heard()) < clickStep);
    }
}

TEST_CASE("a voice inherits nothing from the one before") {
    Stocked used;
    Stocked fresh;
    used.send("play cue:tick at:[-1,0,0] lowpassHz:3000");
    for (Rig* rig : {&used, &fresh}) {
        rig->run(40);
        rig->send("play cue:tick at:[1,0,0]");
    }
    const Audio wanted = fresh.run(20);
    CHECK(peak(wanted) > 0.1);
    CHECK(used.run(20) == wanted);
}

TEST_CASE_FIXTURE(Stocked, "the farthest positions and steepest rolloffs stay finite") {
    send(
        "loop cue:flat; listener at:[-1e12,-1e12,1e12] velocity:[1e12,0,0]; configure airAbsorption:1000 "
        "dopplerFactor:100");
    for (const char* model : {"inverse", "linear", "exponential"}) {
        send(
            "play cue:tone at:[1e12,1e12,-1e12] velocity:[-1e12,0,0] facing:[1e-300,0,0] "
            "spatial:{model:$ refDistance:1e-300 maxDistance:1e12 rolloff:1e12 cone:{innerDeg:90 "
            "outerDeg:10}}",
            {model});
    }
    CHECK(gain() == near(1));
}

}  // namespace cued::test
