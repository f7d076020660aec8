// Which daemon and stage cuectl talks to, scripts, and what Tab offers.
#include "tests/cli/desk.hpp"

namespace cued::test {
namespace {

std::string stageChosen(Desk& desk, Arguments arguments = {}) {
    arguments.emplace_back("hello");
    return std::string{desk.json(arguments)["stage"].string()};
}

std::vector<std::string> offersFor(Desk& desk, const std::string& line, const std::string& shell = "zsh") {
    return linesOf(desk.must({"completion", shell, "--line", "cuectl " + line}));
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "the stage rule") {
    CHECK(stageChosen(*this) == "default");
    define("coin", "racer");
    CHECK(stageChosen(*this) == "racer");

    define("coin", "racer-2");
    define("coin", "puzzle");
    const Finished unsure = ctl({"list"});
    CHECK(unsure.status == 2);
    CHECK(holds(must({"send", R"({"op":"status","id":1})"}), "puzzle"));
    CHECK(holds(unsure.err, R"("racer-2")"));
    CHECK(holds(unsure.err, R"("puzzle")"));

    CHECK(stageChosen(*this, {"--stage", "p"}) == "puzzle");
    CHECK(stageChosen(*this, {"--stage", "racer"}) == "racer");
    CHECK(ctl({"--stage", "rac", "list"}).status == 2);
    CHECK(stageChosen(*this, {"--stage", "new"}) == "new");
    CHECK(holds(ctl({"--stage", "puzle", "list"}).err, R"(did you mean "puzzle"?)"));

    Process tool{cuectlWith({"watch", "--stage", "racer"}), daemon.launch()};
    REQUIRE(eventually([&] { return holds(tool.err(), "watching"); }));
    const Connection playing = game("racer-2");
    CHECK(stageChosen(*this) == "racer-2");

    Launch launch = daemon.launch();
    launch.environment["CUED_STAGE"] = "puzzle";
    CHECK(Line{run(cuectlWith({"--json", "hello"}), launch).out}["stage"].string() == "puzzle");
    CHECK(Line{run(cuectlWith({"--json", "hello", "--stage=racer"}), launch).out}["stage"].string() ==
          "racer");
}

TEST_CASE_FIXTURE(Desk, "--socket comes before $CUED_SOCKET, which comes before the default") {
    CHECK(run(cuectlWith({"status"}), {.environment = {{"CUED_SOCKET", daemon.socket()}}}).status == 0);
    Launch astray = daemon.launch();
    astray.environment["CUED_SOCKET"] = daemon.folder() / "nothing";
    CHECK(run(cuectlWith({"status"}), astray).status == 3);
    CHECK(run(cuectlWith({"--socket", daemon.socket(), "status"}), astray).status == 0);
}

TEST_CASE_FIXTURE(Desk, "control characters in a name never reach the output") {
    const std::string name =
        "é\x1b[2J\a\n\x7f\u009b\xe2\x80\xae";  // NOLINT(misc-misleading-bidirectional): the input under test
    define(name, name);
    const std::string spelt = R"(é\u001b[2J\u0007\u000a\u007f\u009b\u202e)";
    CHECK(holds(must({"list"}), spelt));
    CHECK(holds(must({"status"}), spelt));
    CHECK(holds(must({"state"}), spelt));
    CHECK(holds(ctl({"play", name + 'x'}).err, R"(\u009b)"));
    const Line state = json({"state"});
    CHECK(holds(state.text(), R"(\u009b)"));
    CHECK((*state["cues"].begin()).string() == name);
    CHECK(offersFor(*this, "play ").empty());
}

TEST_CASE_FIXTURE(Desk, "columns line up under accented and wide names") {
    for (const char* name : {"abcdef", "é", "音楽"}) define(name);
    const std::string list = must({"list"});
    for (const char* row : {"\nabcdef  -", "\né       -", "\n音楽    -"}) CHECK(holds(list, row));
}

TEST_CASE_FIXTURE(Desk, "a script's lines share their handles, and it ends at a failure") {
    const Finished script = ctl({},
                                "# two owners\r\n"
                                "define 'big hum' --freq 100 --duration-ms 1s\r\n"
                                "source 3 --at 1,2,3\n"
                                "play big\\ hum --voice 5 --loop --source 3\n"
                                "get --voice 5 --json\n"
                                "acquire \"big hum\" --request 1 --loop --channel ui\n"
                                "release 1\n"
                                "play nothing\n"
                                "mute");
    CHECK(script.status == 1);
    CHECK(holds(script.err, "nothing"));
    CHECK(Line{script.out}["source"].number() == 3);
    CHECK_FALSE(json({"state"})["muted"].boolean());
    CHECK(ctl({}, "play 'unclosed").status == 2);
}

TEST_CASE_FIXTURE(Desk, "completion offers verbs, flags, choices, files and live names") {
    CHECK(offersFor(*this, "play ").empty());
    CHECK(json({"status"})["stages"].size() == 0);
    for (const char* cue : {"coin", "big hum", "ui:click"}) define(cue, "racer");
    CHECK(offersFor(*this, "--json pl") == Arguments{"place", "play"});
    CHECK(offersFor(*this, "play ") == Arguments{"big hum", "coin", "ui:click"});
    CHECK(offersFor(*this, "play --at -1,0 c") == Arguments{"coin"});
    CHECK(offersFor(*this, "play coin --fade") == Arguments{"--fade-in-ms"});
    CHECK(offersFor(*this, "define x --wave s") == Arguments{"sawtooth", "sine", "square"});
    CHECK(offersFor(*this, "--stage ") == Arguments{"racer"});
    CHECK(offersFor(*this, "load x ~/ru") == Arguments{"~/run/"});
    CHECK(offersFor(*this, "play b", "bash") == Arguments{"big\\ hum"});
    CHECK(offersFor(*this, "play 'big h", "bash") == Arguments{"big hum"});
    CHECK(offersFor(*this, "play ui:c", "bash") == Arguments{"click"});
}

}  // namespace cued::test
