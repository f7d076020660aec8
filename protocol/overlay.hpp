#pragma once

#include <cued/options.hpp>

// Partial settings, laid over fuller ones: each takes the fields that were given.
namespace cued {

template <class T>
void overlay(std::optional<T>& base, const std::optional<T>& given) {
    if (given) base = given;
}

inline void overlay(Point& base, const Point& given) {
    if (given) base = given.dimensions == 2 && base.dimensions == 3 ? Point{given.x, given.y, base.z} : given;
}

inline void overlay(Spatial& base, const Spatial& given) {
    overlay(base.panning, given.panning);
    overlay(base.model, given.model);
    overlay(base.refDistance, given.refDistance);
    overlay(base.maxDistance, given.maxDistance);
    overlay(base.rolloff, given.rolloff);
    overlay(base.cone, given.cone);
    overlay(base.cull, given.cull);
}

inline Spatial overlaid(Spatial base, const Spatial& given) {
    overlay(base, given);
    return base;
}

}  // namespace cued
