#include "tests/fuzz/harness.hpp"

#include <algorithm>
#include <cstdlib>

#include "tests/engine/traffic.hpp"
#include "tests/protocol/shorthand.hpp"

namespace cued::fuzz {

const test::TempDir& folder() {
    static const struct Sounds : test::TempDir {
        Sounds() {
            test::writeSound(*this / "tick.wav", {{{0.5F}}});
            test::writeSound(*this / "flat.wav", {{test::Samples(700, 0.25F), test::Samples(700, -1)}});
            test::writeSound(*this / "ramp.wav", {{test::noise(1, 3000)}});
        }
    } sounds;
    return sounds;
}

bool inFolder(const std::filesystem::path& file) {
    return file.lexically_normal().parent_path() == folder().path();
}

std::string randomRequest(unsigned seed, std::string_view members) {
    test::Traffic traffic{seed, test::Traffic::Sounds::any};
    // A few are passed over, so that handles' numbers vary.
    for (unsigned i = traffic.below(8); i > 0; --i) traffic.next();
    return test::lineJson("op", test::fill("$ $", {traffic.next(), members}));
}

void checkSamples(std::span<const float> samples) {
    if (test::peak(samples) > 1) std::abort();
}

}  // namespace cued::fuzz

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    cued::fuzz::run({reinterpret_cast<const char*>(data), size});
    return 0;
}

// Changing bytes alone would seldom get past the parser.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::string text(data, data + size);
    const std::size_t lineStart = text.rfind('\n', seed % (size + 1)) + 1;
    text.insert(lineStart, cued::fuzz::newLine(seed) + '\n');
    if (seed % 3 == 0 || text.size() > most) return LLVMFuzzerMutate(data, size, most);
    std::ranges::copy(text, data);
    return text.size();
}
}
