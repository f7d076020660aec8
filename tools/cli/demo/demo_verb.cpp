// Finds the demo somewhere to be heard: the usual daemon, a new one or, failing a sound card, a file.
#include "client-lib/link/spawn.hpp"
#include "tools/cli/catalogue.hpp"
#include "tools/cli/demo/scene.hpp"
#include "tools/cli/demo/theme.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/scratch_folder.hpp"
#include "tools/cli/session.hpp"

namespace cued::cli {
namespace {

// A daemon that ends with this process, however that ends.
class OwnDaemon {
public:
    OwnDaemon(const std::filesystem::path& socket, std::vector<std::string> arguments)
        : spawned_{link::spawn({.socket = socket, .arguments = std::move(arguments), .isPrivate = true})},
          session_{{.socket = socket}} {
        spawned_.connection = {};
    }

    void quit() { session_.quitDaemon(); }

private:
    link::Spawned spawned_;
    Session session_;
};

Exit runDemo(const Arguments& arguments, Session& session) {
    const InterruptScope scope;
    const ScratchFolder scratch;
    SceneOptions scene{.socket = session.socketPath(),
                       .theme = scratch.path() / "theme.wav",
                       .durationMs = arguments.durationMs("duration-ms").value_or(20'000),
                       .repeats = arguments.isOn("repeat"),
                       .json = arguments.json()};
    if (scene.durationMs < 100 || scene.durationMs > 3'600'000)
        throw Failure{Exit::usage, "--duration-ms must be from 100ms to 60m"};
    writeTheme(scene.theme);

    std::optional<OwnDaemon> own;
    const bool running = static_cast<bool>(link::connect(scene.socket, session.options().patience));
    auto wav = arguments.text("wav");
    if (!wav) {
        if (!running) own.emplace(scene.socket, std::vector<std::string>{});
        if (const auto status = session.settledStatus(); !status.output) {
            printError("there is no sound card to play on: " + status.outputFault.value_or("none opened"));
            if (!scene.repeats) wav = "cued-demo.wav";
            if (own && scene.repeats) session.tell(protocol::SetOutput{"null"});
        }
        session.close();
    }
    if (wav) {
        if (own) own->quit();
        if (running) scene.socket = scratch.path() / "socket";
        wav = std::filesystem::absolute(*wav);
        own.emplace(scene.socket, std::vector<std::string>{"--output", "null", "--capture", *wav});
    }

    playScene(scene);
    if (own) own->quit();
    if (wav) printError("the scene is in " + *wav);
    return Exit::done;
}

}  // namespace

Verb demoVerb() {
    return {
        .name = "demo",
        .help = "Play a short scene, and print its events",
        .example = "demo --repeat",
        .flags = {{"wav", "FILE", "write the scene to this file, in place of the sound card", Offer::file},
                  {"repeat", "", "go on until Ctrl-C, as a game to practise on"},
                  {"duration-ms", "TIME", "how long the scene takes (20s)"}},
        .run = runDemo,
        .details =
            "It plays on the stage \"demo\". If no daemon is running it starts one, which ends with it. With "
            "no sound card it leaves the scene in cued-demo.wav."};
}

}  // namespace cued::cli
