// The manual's scripts, terminal sessions, conversations, banks and logs.
#include <algorithm>

#include "tests/manual/examples.hpp"

namespace cued::test {
namespace {

bool needsTheMachine(const std::string& script) {
    return std::ranges::any_of(linesIn(script), [](const std::string& line) {
        return line.starts_with("sudo ") || line.starts_with("systemctl ") || line.starts_with("meson ") ||
               line.starts_with("tools/");
    });
}

// Of a workflow, the lines that are indented under `run: |`.
std::string scriptOf(const Example& example) {
    if (example.language != "yaml") return example.text;
    std::string script;
    std::size_t depth = std::string::npos;
    for (const std::string& line : linesIn(example.text)) {
        const std::size_t indent = line.find_first_not_of(' ');
        if (indent <= depth) {
            depth = line.find("run: |");
        } else if (!line.empty()) {
            script += line.substr(indent) + '\n';
        }
    }
    REQUIRE(!script.empty());
    return script;
}

// The files that the page on CI speaks of: its log, as it is and with a fault, and a game.
void addProject(const Reader& reader) {
    const std::string log = examplesIn({"jsonl"}).front().text;
    writeText(reader.file("level1.jsonl"), log);
    reader.mustRun(R"(mkdir sounds; cp theme.ogg sounds
        sed '/"op":"play"/s/.*//; 1s/.*/{"log":1}/' level1.jsonl > sounds/level1.jsonl
        echo '{"op":"expect","that":"event","event":"cue:played","cue":"jump"}' > sounds/level1.expect
        echo 'cuectl define jump --freq 440 --duration-ms 50; cuectl play jump; cuectl sync' > my-game
        chmod +x my-game)");
}

struct Step {
    std::string command;
    std::vector<std::string> says;
};

std::vector<Step> stepsOf(const Example& session) {
    std::vector<Step> steps;
    for (const std::string& line : linesIn(session.text)) {
        if (line.starts_with("$ ")) {
            steps.push_back({line.substr(2)});
            continue;
        }
        // How long ago a play was, and a loop's level this moment, differ from run to run.
        const bool past = line.find(" ago  ") != std::string::npos;
        const auto steady = past ? line.find("heard") : line.starts_with("now") ? line.find("on ") : 0;
        REQUIRE(!steps.empty());
        steps.back().says.push_back(line.substr(steady));
    }
    return steps;
}

void take(const Step& step, const Reader& reader) {
    REQUIRE_FALSE(needsTheMachine(step.command));
    Finished finished;
    const auto said = [&](std::string_view part) { return finished.out.find(part) != std::string::npos; };
    const auto agrees = [&] {
        finished = reader.shell(step.command);
        return std::ranges::all_of(step.says, said);
    };
    // `why` has to wait for the game's next play.
    const bool agreed = step.command.starts_with("cuectl why") ? eventually(agrees) : agrees();
    REQUIRE_MESSAGE(agreed, (step.command + '\n' + finished.out + finished.err));
    CHECK(finished.status == (said("is unknown") || said("FAIL") ? 1 : 0));
}

std::string nameGivenTo(const Example& file) {
    const std::size_t end = file.leadIn.rfind('`');
    REQUIRE(end != std::string::npos);
    const std::size_t start = file.leadIn.rfind('`', end - 1) + 1;
    return file.leadIn.substr(start, end - start);
}

// In order, and beside the demo if the page says to run it.
void followSessions(const std::string& page) {
    const Reader reader;
    addProject(reader);
    std::optional<Process> demo;
    if (readText(CUED_SOURCE_DIR "/" + page).find("leave `cuectl demo --repeat`") != std::string::npos) {
        demo.emplace(Arguments{cuectlProgram, "demo", "--repeat"}, reader.launch());
        REQUIRE(eventually([&] { return demo->out().find("cue:played") != std::string::npos; }));
    }
    int steps = 0;
    for (const Example& example : examplesIn({"console", "jsonc"})) {
        if (example.page != page) continue;
        INFO(example.where());
        if (example.language == "jsonc") {
            writeText(reader.file(nameGivenTo(example)), example.text);
            ++steps;
            continue;
        }
        for (const Step& step : stepsOf(example)) {
            take(step, reader);
            ++steps;
        }
    }
    if (page != "docs/designers.md") return;
    CHECK(steps == 13);
    CHECK(readText(reader.file("mix.json")).find(R"("gainDb": -6, "pitch": -2)") != std::string::npos);
}

}  // namespace

TEST_CASE("the manual's scripts run, while another terminal holds a voice") {
    for (const Example& example : examplesIn({"sh", "bash", "yaml"})) {
        INFO(example.where());
        const std::string script = scriptOf(example);
        if (needsTheMachine(script)) {
            CHECK(run({"bash", "-n", "-c", script}).status == 0);
            for (const std::string& line : linesIn(script)) {
                const std::string program = CUED_SOURCE_DIR "/" + line.substr(0, line.find(' '));
                if (line.starts_with("tools/"))
                    CHECK_MESSAGE(std::filesystem::is_regular_file(program), line);
            }
            continue;
        }
        const Reader reader;
        addProject(reader);
        Connection terminal = reader.daemon.connect();
        terminal.must(R"({"op":"define","cue":"hum","spec":{"freq":100,"durationMs":100}})");
        terminal.must(R"({"op":"play","cue":"hum","voice":1,"loop":true,"at":[2,0,0]})");
        const Finished finished = reader.shell(script);
        CHECK_MESSAGE(finished.status == 0, (finished.out + finished.err));
    }
}

TEST_CASE("the manual's terminal sessions print what it shows") {
    std::string page;
    for (const Example& example : examplesIn({"console", "jsonc"})) {
        if (std::exchange(page, example.page) != example.page) followSessions(page);
    }
}

TEST_CASE("the manual's conversations are what a daemon says") {
    int answers = 0;
    for (const Example& example : examplesIn({"wire"})) {
        INFO(example.where());
        const Reader reader;
        Connection client = reader.daemon.connect();
        for (const std::string& line : linesIn(example.text)) {
            if (line.starts_with("> ")) {
                client.send(line.substr(2));
                continue;
            }
            Line said = client.next().value();
            if (said.event() == "audio:unlocked") said = client.next().value();
            CHECK("< " + said.text() == line);
            ++answers;
        }
    }
    CHECK(answers == 6);
}

TEST_CASE("the manual's banks load") {
    for (const Example& example : examplesIn({"json"})) {
        INFO(example.where());
        const Reader reader;
        writeText(reader.file("bank.json"), example.text);
        reader.mustRun("cuectl bank check bank.json; cuectl bank load bank.json");
    }
}

TEST_CASE("the manual's logs pass, and give the baselines that it shows") {
    const Reader reader;
    for (const Example& example : examplesIn({"jsonl"})) {
        INFO(example.where());
        if (!example.text.starts_with(R"({"baseline")")) {
            writeText(reader.file("example.jsonl"), example.text);
            reader.mustRun("cuectl test --update example.jsonl");
            continue;
        }
        const std::string baseline = readText(reader.file("example.baseline"));
        for (const std::string& line : linesIn(example.text))
            CHECK_MESSAGE(baseline.find(line + '\n') != std::string::npos, line, " is not in\n", baseline);
    }
}

}  // namespace cued::test
