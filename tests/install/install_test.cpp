// What `meson install` and tools/ship give, used as a game would use it. tools/check-release does the slow
// trials.
#include <doctest/doctest.h>

#include <sstream>

#include "tests/support/process.hpp"

namespace cued::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* coinProject = CUED_SOURCE_DIR "/tests/install/coin";
// A library that was built with a sanitizer cannot be linked without it.
constexpr bool sanitized = CUED_SANITIZED;

// Runs a script in `folder`, with $1, $2… as given, and returns what it printed.
std::string shell(const std::string& script, const fs::path& folder, const Arguments& words = {}) {
    Arguments command{"sh", "-ec", script, "sh"};
    command.insert(command.end(), words.begin(), words.end());
    Process process{command, {.directory = folder, .input = ""}};
    const auto status = process.waitFor(std::chrono::minutes{3});
    REQUIRE_MESSAGE(status == 0, (script + '\n' + process.out() + process.err()));
    return process.out();
}

struct Installed {
    Installed() {
        shell(R"(meson install -C "$1" --no-rebuild --destdir "$PWD")", root.path(), {CUED_BUILD_DIR});
    }

    TempDir root;
    fs::path prefix = root / fs::path{CUED_PREFIX}.relative_path();
    fs::path lib = prefix / CUED_LIBDIR;
};

const Installed& installed() {
    static const Installed once;
    return once;
}

// The game starts the `cued` on its PATH, which here is `daemon` with a capture in place of a sound card.
void checkPlays(const fs::path& game, const fs::path& daemon, const fs::path& libraries) {
    const TempDir folder;
    writeText(folder / "cued", "#!/bin/sh\nexec \"$DAEMON\" --output null --capture heard.wav \"$@\"\n");
    fs::permissions(folder / "cued", fs::perms::owner_all);
    const Finished finished = run(
        {game}, {.environment = {{"PATH", folder.path()}, {"DAEMON", daemon}, {"LD_LIBRARY_PATH", libraries}},
                 .directory = folder.path()});
    REQUIRE_MESSAGE(finished.out == "played\n", finished.err);
    CHECK(peak(readSound(folder / "heard.wav")) == doctest::Approx(0.2).epsilon(0.01));
}

}  // namespace

TEST_CASE("the install holds the programs, libraries, headers, completions and notices") {
    for (const char* path :
         {"bin/cued", "bin/cuectl", "include/cued/cued.h", "include/cued/client.hpp",
          "include/cued/events.hpp", "share/bash-completion/completions/cuectl.bash",
          "share/zsh/site-functions/_cuectl", "share/man/man1/cuectl.1", "share/doc/cued/LICENSE",
          "share/doc/cued/NOTICE", "share/doc/cued/docs/daemon.md"}) {
        CHECK_MESSAGE(fs::is_regular_file(installed().prefix / path), std::string{path});
    }
    for (const char* library : {"libcued.so.0", "libcued.a"})
        CHECK(fs::is_regular_file(installed().lib / library));
    CHECK(shell("ls */systemd/user", installed().prefix) == "cued.service\ncued.socket\n");
}

TEST_CASE("the daemon's manual page explains every option that it takes") {
    const fs::path& prefix = installed().prefix;
    const std::string page = shell(R"(sed 's/\\-/-/g; s/\\&//' share/man/man1/cued.1)", prefix);
    std::istringstream options{shell("bin/cued --help | grep -oP '^  \\K--[a-z-]+'", prefix)};
    int count = 0;
    for (std::string option; options >> option; ++count)
        CHECK_MESSAGE(page.find(".TP\n.B\n" + option) != std::string::npos, option);
    CHECK(count > 10);
    CHECK(page.find(".TP\n.B\n--capture WAV\nWrite") != std::string::npos);
    CHECK(page.find("]\nFrames a second") != std::string::npos);
    CHECK(page.find('@') == std::string::npos);
}

TEST_CASE("C and C++ programs build with pkg-config, and play" * doctest::skip(sanitized)) {
    const TempDir folder;
    shell(R"(export PKG_CONFIG_SYSROOT_DIR="$1" PKG_CONFIG_PATH="$2/pkgconfig"
             cc "$3/coin.c" -o c $(pkg-config --cflags --libs cued)
             c++ -std=c++20 -Wall -Wextra -Werror "$3/coin.cpp" -o cpp $(pkg-config --cflags --libs cued))",
          folder.path(), {installed().root.path(), installed().lib, coinProject});
    for (const char* game : {"c", "cpp"})
        checkPlays(folder / game, installed().prefix / "bin/cued", installed().lib);
}

TEST_CASE("a CMake project in plain C links either library, and plays" * doctest::skip(sanitized)) {
    const TempDir folder;
    shell(R"(cmake -G Ninja "$1" -DLANGUAGE=C -DCMAKE_PREFIX_PATH="$2"; ninja -j1)", folder.path(),
          {coinProject, installed().prefix});
    for (const char* game : {"coin-cued", "coin-static"})
        checkPlays(folder / game, installed().prefix / "bin/cued", {});
}

TEST_CASE("a subproject needs no audio library, and no C++ standard of its parent" *
          doctest::skip(sanitized)) {
    for (const char* language : {"c", "cpp"}) {
        const TempDir folder;
        shell(R"sh(cp "$1"/* .
                   mkdir subprojects packages
                   ln -s "$2" subprojects/cued
                   cp "$(pkg-config --variable=pcfiledir nlohmann_json)/nlohmann_json.pc" packages
                   PKG_CONFIG_LIBDIR=$PWD/packages CMAKE=false meson setup build -Dlanguage="$3"
                   ninja -C build "coin.p/coin.$3.o")sh",
              folder.path(), {coinProject, CUED_SOURCE_DIR, language});
        CHECK(shell("meson introspect build --installed", folder.path()) == "{}\n");
    }
}

TEST_CASE("tools/ship gives a daemon that runs on its own libraries, and their notices" *
          doctest::skip(sanitized)) {
    const TempDir folder;
    const fs::path game = folder / "my gâme";
    fs::create_directory(game);
    writeText(game / "data", "the game's own");
    // A second run replaces the first.
    shell(R"(for round in 1 2; do BUILD="$1" "$2/tools/ship" "$3"; done
             cc "$4/coin.c" -I"$2/client-lib/include" "$3/libcued.so.0" -o coin)",
          folder.path(), {CUED_BUILD_DIR, CUED_SOURCE_DIR, game, coinProject});
    checkPlays(folder / "coin", game / "cued", game);

    CHECK(shell("LC_ALL=C ls", game) == "cued\ncued-libs\ncued-notices\ndata\nlibcued.so.0\n");
    CHECK(
        shell(
            R"(ldd cued | grep -F '=>' | grep -vE 'cued-libs/|lib(c|m|pthread)\.so' | awk '{print $1}' | sort)",
            game) == "libasound.so.2\nlibgcc_s.so.1\nlibstdc++.so.6\n");
    CHECK(readText(game / "cued-notices/NOTICE").find("Gardner") != std::string::npos);
    CHECK(readText(game / "cued-notices/libsndfile1.copyright").find("LGPL") != std::string::npos);
    CHECK(readText(game / "cued-notices/SOURCES").find("apt-get source libsndfile=") != std::string::npos);
}

}  // namespace cued::test
