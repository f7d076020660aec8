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
    CHECK(!resident(middle));
    CHECK(resident(stays.data()));
    giveBack(stays);
}

}  // namespace
}  // namespace cued::test
