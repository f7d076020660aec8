#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tests/support/files.hpp"

namespace cued::fuzz {

// Each target defines these two. A new line is one that the target would accept, to splice into an input.
void run(std::string_view input);
std::string newLine(unsigned seed);

// Holds the sounds that random traffic names.
const test::TempDir& folder();
bool inFolder(const std::filesystem::path& file);
// One request of random traffic, as JSON, with these members added in shorthand.
std::string randomRequest(unsigned seed, std::string_view members = {});
// Aborts on a sample that is not within ±1.
void checkSamples(std::span<const float> samples);

}  // namespace cued::fuzz
