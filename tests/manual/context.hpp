#pragma once

#include <iostream>

#include <cued/client.hpp>

// The game that the manual's C++ fragments are taken from. The suite compiles them with this.
struct Context {
    struct Car {
        cued::Voice engine;
        cued::Vec3 position;
    };

    Context() {
        audio.define("engine", {.freq = 80, .durationMs = 1000});
        cars.push_back({audio.start("engine", {.at = pos, .loop = true}), p});
    }
    // So that any refusal is printed.
    ~Context() { audio.sync(); }

    cued::Client audio;
    double gameTimeMs = 16;
    struct {
        cued::Vec3 position{0, 2, 0};
        cued::Vec3 forward{1, 0, 0};
    } camera;
    cued::Vec3 gate{4, 0, 0};
    cued::Vec3 pos{1, 0, 0};
    cued::Vec3 p{2, 0, 0};
    std::vector<Car> cars;
};
