// The prompt, colour and the shells' completion, on a real terminal.
#include "tests/support/terminal.hpp"

#include "tests/cli/desk.hpp"

namespace cued::test {
namespace {

// Waits until the last line on the screen is `line`.
bool endsOn(Terminal& terminal, const std::string& line) {
    const bool reached = eventually([&] {
        std::string screen = '\n' + terminal.screen();
        screen.erase(screen.find_last_not_of(" \n") + 1);
        return screen.ends_with('\n' + line);
    });
    if (!reached) MESSAGE(terminal.screen());
    return reached;
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "the prompt completes verbs and live cue names, and remembers") {
    define("coin");
    define("comet");
    {
        Terminal terminal{{cuectlProgram}, daemon.launch()};
        REQUIRE(endsOn(terminal, "cued>"));
        terminal.type("loopi\tc\t\t");
        CHECK(terminal.shows("coin  comet"));
        REQUIRE(endsOn(terminal, "cued> looping co"));
        terminal.enter("i\t");
        REQUIRE(endsOn(terminal, "false\ndefault>"));

        define("thème nuit");
        terminal.enter("loop th\t");
        REQUIRE(endsOn(terminal, "default> loop thème\\ nuit\ndefault>"));
        CHECK(must({"looping", "thème nuit"}) == "true\n");

        terminal.enter("paly coin");
        REQUIRE(endsOn(terminal, "cuectl: there is no verb \"paly\"; did you mean \"play\"?\ndefault>"));
        terminal.press("C-d");
        CHECK(terminal.wait() == 0);
    }
    Terminal again{{cuectlProgram}, daemon.launch()};
    REQUIRE(endsOn(again, "cued>"));
    again.press("Up");
    CHECK(endsOn(again, "cued> paly coin"));
}

TEST_CASE_FIXTURE(Desk, "Ctrl-C at the prompt drops a line or ends a watch, and nothing more") {
    define("coin", "racer");
    define("tile", "puzzle");
    Terminal terminal{{cuectlProgram}, daemon.launch()};
    REQUIRE(endsOn(terminal, "cued>"));
    terminal.enter("use rac");
    REQUIRE(endsOn(terminal, "racer>"));
    terminal.type("mute");
    REQUIRE(endsOn(terminal, "racer> mute"));
    terminal.press("C-c");
    REQUIRE(endsOn(terminal, "racer>"));
    terminal.enter("watch");
    REQUIRE(terminal.shows("watching"));
    must({"--stage", "racer", "play", "coin"});
    CHECK(terminal.shows("cue:played"));
    terminal.press("C-c");
    CHECK(terminal.shows("^Cracer>"));
    terminal.enter("exit");
    CHECK(terminal.wait() == 0);
    CHECK_FALSE(json({"--stage", "racer", "state"})["muted"].boolean());
}

TEST_CASE_FIXTURE(Desk, "the prompt follows a resize") {
    for (const char* cue : {"step-on-grass", "step-on-metal", "step-on-stone"}) define(cue);
    Terminal terminal{{cuectlProgram}, daemon.launch()};
    REQUIRE(endsOn(terminal, "cued>"));
    terminal.type("loop step-on-\t");
    CHECK(terminal.shows("step-on-grass  step-on-metal  step-on-stone\n"));
    terminal.resize(32, 30);
    CHECK(eventually([&] {
        terminal.press("Tab");
        return holds(terminal.screen(), "step-on-grass  step-on-metal\nstep-on-stone\n");
    }));
    terminal.type("m\t--volume 0.5 --speed 2");
    CHECK(endsOn(terminal, "cued> loop step-on-metal --volum\ne 0.5 --speed 2"));
    terminal.enter("");
    REQUIRE(endsOn(terminal, "default>"));
    CHECK(json({"get", "step-on-metal"})["speed"].number() == 2);
}

TEST_CASE_FIXTURE(Desk, "the prompt outlives its daemon, and finds the next") {
    Terminal terminal{{cuectlProgram}, daemon.launch()};
    REQUIRE(endsOn(terminal, "cued>"));
    terminal.enter("sync");
    REQUIRE(endsOn(terminal, "default>"));
    daemon.kill();
    terminal.enter("looping co\t");
    CHECK(terminal.shows("the daemon went away"));
    CHECK(terminal.shows("no daemon is listening"));
    REQUIRE(endsOn(terminal, "cued>"));
    daemon.start();
    terminal.enter("looping coin");
    CHECK(endsOn(terminal, "false\ndefault>"));
}

TEST_CASE_FIXTURE(Desk, "colour is for a terminal without NO_COLOR") {
    define("coin");
    must({"loop", "coin"});
    CHECK_FALSE(holds(must({"list"}), "\x1b"));
    for (const std::string refusal : {"", "1"}) {
        Terminal terminal{{"env", "NO_COLOR=" + refusal, cuectlProgram}, daemon.launch()};
        terminal.enter("list");
        REQUIRE(terminal.shows("looping"));
        CHECK(holds(terminal.colouredScreen(), "\x1b[32mlooping") == refusal.empty());
        CHECK(holds(terminal.colouredScreen(), "\x1b") == refusal.empty());
    }
}

TEST_CASE_FIXTURE(Desk, "bash and zsh complete with the scripts") {
    define("big hum");
    define("ui:click");
    Arguments shell;
    std::string setUp = "path+=(" CUED_BUILD_DIR "/tools); autoload compinit; compinit -u -D; ";
    SUBCASE("zsh") {
        shell = {"zsh", "-f"};
    }
    SUBCASE("bash") {
        shell = {"bash", "--norc"};
        setUp = "PATH+=:" CUED_BUILD_DIR "/tools; ";
    }
    Terminal terminal{shell, daemon.launch()};
    terminal.enter(setUp + "source <(cuectl completion " + shell.front() + "); PS1='ready: '; clear");
    REQUIRE(endsOn(terminal, "ready:"));
    terminal.type("cuectl crossf\tbi\t--from-cu\tui:\t--dur\t");
    CHECK(endsOn(terminal, R"(ready: cuectl crossfade big\ hum --from-cue ui:click --duration-ms)"));
}

}  // namespace cued::test
