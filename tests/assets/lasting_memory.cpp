#include "server/assets/lasting_memory.hpp"

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <span>
#include <vector>

namespace cued::test {
namespace {

std::span<char> takeFilled(std::size_t bytes, char with) {
    const std::span piece{static_cast<char*>(assets::lastingMemory().allocate(bytes)), bytes};
    std::ranges::fill(piece, with);
    return piece;
}

void giveBack(std::span<char> piece) {
    assets::lastingMemory().deallocate(piece.data(), piece.size());
}

bool resident(char* byte) {
    unsigned char state = 0;
    return mincore(byte - reinterpret_cast<std::uintptr_t>(byte) % getpagesize(), 1, &state) == 0 &&
           (state & 1) != 0;
}

TEST_CASE("freeing samples, in any order, leaves their neighbours whole") {
    std::mt19937 random(1);
    std::vector<std::span<char>> held;
    int spoilt = 0;
    for (int step = 0; step < 3000 || !held.empty(); ++step) {
        if (step < 3000 && (held.empty() || random() % 5 < 3)) {
            held.push_back(takeFilled(1 + random() % (step % 100 == 0 ? 3'000'000 : 20'000), 'x'));
            continue;
        }
        std::swap(held[random() % held.size()], held.back());
        spoilt +=
            std::string_view{held.back().data(), held.back().size()} != std::string(held.back().size(), 'x');
        giveBack(held.back());
        held.pop_back();
        if (step % 50 == 0) assets::trimLastingMemory();
    }
    CHECK(spoilt == 0);
}

TEST_CASE("one sound that stays does not hold on to the memory of those that were loaded with it") {
    std::vector<std::span<char>> small(1000);
    std::ranges::generate(small, [] { return takeFilled(1000, 'x'); });
    const std::span<char> stays = takeFilled(1000, 'x');
    char* const middle = small[500].data();
    REQUIRE(resident(middle));
    std::ranges::for_each(small, giveBack);
    assets::trimLastingMemory();
    CHECK(!resident(middle));
    CHECK(resident(stays.data()));
    giveBack(stays);
}

TEST_CASE("the next sounds take the memory of those just unloaded, and a trim gives it all back") {
    assets::trimLastingMemory();
    const std::span<char> first = takeFilled(100'000, 'x');
    giveBack(first);
    CHECK(resident(first.data()));
    const std::span<char> second = takeFilled(50'000, 'y');
    CHECK(static_cast<void*>(second.data()) == first.data());
    giveBack(second);
    assets::trimLastingMemory();
    CHECK(!resident(first.data()));
}

}  // namespace
}  // namespace cued::test
