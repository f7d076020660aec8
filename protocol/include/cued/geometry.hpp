#pragma once

#include <cstdint>

namespace cued {

// Right-handed: +x right, +y up, -z ahead of a listener that has not turned.
struct Vec3 {
    double x = 0;
    double y = 0;
    double z = 0;
    bool operator==(const Vec3&) const = default;
};

struct Vec2 {
    double x = 0;
    double y = 0;
    bool operator==(const Vec2&) const = default;
};

// Three coordinates; or two, which leave z as it was; or none, for "not given".
struct Point {
    constexpr Point() = default;
    constexpr Point(double px, double py) : x{px}, y{py}, dimensions{2} {}
    constexpr Point(double px, double py, double pz) : x{px}, y{py}, z{pz}, dimensions{3} {}
    constexpr Point(const Vec2& v) : Point{v.x, v.y} {}
    constexpr Point(const Vec3& v) : Point{v.x, v.y, v.z} {}

    constexpr explicit operator bool() const { return dimensions != 0; }
    // `before`, with the coordinates that this point gives.
    constexpr Vec3 over(const Vec3& before) const {
        return dimensions == 0 ? before : Vec3{x, y, dimensions == 3 ? z : before.z};
    }
    bool operator==(const Point&) const = default;

    double x = 0;
    double y = 0;
    double z = 0;
    std::uint8_t dimensions = 0;
};

}  // namespace cued
