#include <set>
#include <sstream>

#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

constexpr const char* sharedLibrary = CUED_BUILD_DIR "/client-lib/libcued.so";
constexpr const char* cHeader = CUED_SOURCE_DIR "/client-lib/include/cued/cued.h";
constexpr const char* bindings = CUED_SOURCE_DIR "/tests/client/bindings/";

// A sanitizer's runtime cannot be loaded into a program that was built without it, and it watches
// allocations and makes system calls of its own.
constexpr bool sanitized = CUED_SANITIZED;

std::vector<std::string> linesFrom(const Arguments& command) {
    const Finished finished = run(command);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    std::vector<std::string> lines;
    std::istringstream text{finished.out};
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

}  // namespace

TEST_CASE("a frame's calls make no allocation and no system call" * doctest::skip(sanitized)) {
    const Daemon daemon;
    const Finished probe = run({CUED_BUILD_DIR "/tests/client/frame-probe", daemon.socket()});
    CHECK_MESSAGE(probe.status == 0, probe.out);
}

TEST_CASE("the C API works from C") {
    const Daemon daemon;
    const Finished game = run({CUED_BUILD_DIR "/tests/client/c-game"}, daemon.launch());
    CHECK_MESSAGE(game.status == 0, game.err);
    CHECK(game.out == R"(refused 3: field "stag" is unknown; did you mean "stage"?
refused 4: no cue named "hom"; did you mean "hum"?
refused 3: cue must not be NULL
refused 2: cued_send does not take "quit"
load 6
looping 1, speed 2
fade:ended []
cars 0.5
voice:ended [hum]
voice:ended [made]
error []
)");
}

TEST_CASE("the C API works from LuaJIT and from Python" * doctest::skip(sanitized)) {
    const Daemon daemon;
    for (const Arguments& command :
         {Arguments{"luajit", std::string{bindings} + "game.lua", sharedLibrary, cHeader},
          Arguments{"python3", std::string{bindings} + "game.py", sharedLibrary}}) {
        const Finished game = run(command, daemon.launch());
        CHECK_MESSAGE(game.status == 0, game.err);
        CHECK(mentions(game.out, "cue:played coin\n"));
    }
}

TEST_CASE("the shared library exports only its API, and needs only the runtimes" * doctest::skip(sanitized)) {
    const auto symbols = linesFrom(
        {"nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", sharedLibrary});
    CHECK(symbols.size() > 150);
    std::set<std::string> exported;
    for (std::string_view symbol : symbols) {
        if (symbol.starts_with("cued_")) exported.emplace(symbol);
        if (mentions(symbol, " for cued::")) symbol.remove_prefix(symbol.find("cued::"));
        const std::string_view name = symbol.substr(0, symbol.find('('));
        const bool internal = mentions(name, "protocol::") || mentions(name, "link::") ||
                              mentions(name, "cued::c::") ||
                              (mentions(name, "detail::") && !mentions(name, "AudioTick"));
        CHECK_MESSAGE((name.starts_with("cued") && !internal), symbol);
    }
    const auto declared = linesFrom({"grep", "-oP", R"(cued_\w+(?=\())", cHeader});
    CHECK(exported == std::set<std::string>{declared.begin(), declared.end()});
    for (const std::string& line : linesFrom({"objdump", "--private-headers", sharedLibrary})) {
        if (!mentions(line, "NEEDED")) continue;
        const bool runtime = mentions(line, "libstdc++.so") || mentions(line, "libgcc_s.so") ||
                             mentions(line, "libc.so") || mentions(line, "libm.so") ||
                             mentions(line, "ld-linux");
        CHECK_MESSAGE(runtime, line);
    }
}

}  // namespace cued::test
