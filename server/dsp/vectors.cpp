#include "server/dsp/vectors.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace cued::dsp {
namespace {

struct VectorSet {
    std::string_view name;
    std::int64_t target;
};

// Highway gives better targets lower bits.
constexpr std::array<VectorSet, 4> vectorSets{
    {{"avx512", HWY_AVX3}, {"avx2", HWY_AVX2}, {"sse4", HWY_SSE4}, {"scalar", HWY_BASELINE_SCALAR}}};

void disableBetterThan(std::string_view name) {
    const auto* set = std::ranges::find(vectorSets, name, &VectorSet::name);
    if (set == vectorSets.end()) {
        throw std::invalid_argument("CUED_VECTOR must be avx512, avx2, sse4 or scalar, not \"" +
                                    std::string(name) + '"');
    }
    hwy::DisableTargets(set->target - 1);
}

// Otherwise the first kernel to run would probe the CPU, on the audio thread.
void probeCpu() {
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace

void capVectors(std::string_view name) {
    chooseVectors();
    disableBetterThan(name);
    probeCpu();
}

void chooseVectors() {
    [[maybe_unused]] static const bool chosen = [] {
        if (const char* cap = std::getenv("CUED_VECTOR"); cap != nullptr && *cap != '\0')
            disableBetterThan(cap);
        probeCpu();
        return true;
    }();
}

std::string_view vectorsInUse() {
    chooseVectors();
    const std::int64_t best = hwy::SupportedAndGeneratedTargets().front();
    const auto* set = std::ranges::find(vectorSets, best, &VectorSet::target);
    return set == vectorSets.end() ? hwy::TargetName(best) : set->name;
}

}  // namespace cued::dsp
