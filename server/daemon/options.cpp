#include "server/daemon/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "client-lib/link/socket_path.hpp"
#include "server/dsp/head.hpp"
#include "server/replay/paths.hpp"

namespace cued::daemon {
namespace {

void addPathOption(CLI::App& app, const char* name, std::filesystem::path& path, const char* kind,
                   const char* help) {
    app.add_option_function<std::string>(
           name, [&path](const std::string& given) { path = given; }, help)
        ->type_name(kind);
}

void addSoundOptions(CLI::App& app, Options& options) {
    app.add_option("--output", options.output, "default, null (a timer), or a device's name");
    app.add_option("--rate", options.rate, "Frames a second (48000)")
        ->check(CLI::Range(dsp::Head::minRate, dsp::Head::maxRate));
    app.add_option("--block", options.block, "Frames given to the output at a time (256)")
        ->check(CLI::Range(16, 16384));
    app.add_option("--latency", options.latencyMs, "Milliseconds that a device buffers (30)")
        ->check(CLI::Range(1, 1000));
    const auto names = protocol::namesOf<dsp::Layout>();
    const auto setSpeakers = [&options, names](const std::string& name) {
        options.speakers = static_cast<dsp::Layout>(std::ranges::find(names, name) - names.begin());
    };
    app.add_option_function<std::string>("--speakers", setSpeakers, "What the output feeds (headphones)")
        ->check(CLI::IsMember(std::vector<std::string>{names.begin(), names.end()}));
    app.add_flag("--jack", options.jack, "Also offer JACK's devices");
    addPathOption(app, "--hrtf", options.hrtf, "FILE", "A SOFA file, in place of the built-in head");
    app.add_option("--seed", options.seed, "Decides every random choice (0)")
        ->check(CLI::NonNegativeNumber.description(""));
}

void addProcessOptions(CLI::App& app, Options& options) {
    addPathOption(app, "--socket", options.socket, "PATH",
                  "Else $CUED_SOCKET, else $XDG_RUNTIME_DIR/cued/socket");
    addPathOption(app, "--asset-root", options.assetRoot, "DIR",
                  "Where paths start for a client that names no root (.)");
    addPathOption(app, "--record", options.record, "LOG",
                  "Write every request to a log that cuectl can replay");
    addPathOption(app, "--capture", options.capture, "WAV", "Write what goes to the output");
    addPathOption(app, "--state-dir", options.stateDir, "DIR",
                  "Holds what survives a crash (beside the socket)");
    const auto setIdle = [&options](int ms) { options.exitWhenIdle = std::chrono::milliseconds{ms}; };
    app.add_option_function<int>("--exit-when-idle", setIdle, "End this long after the last client and sound")
        ->type_name("MS")
        ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
    app.add_flag("--private", options.isPrivate,
                 "End when standard input, a pipe, closes, and leave nothing behind");
}

}  // namespace

std::variant<Options, int> parseOptions(int argc, const char* const* argv) {
    Options options;
    CLI::App app{"The game-audio daemon. It runs in the foreground, until SIGTERM or `cuectl quit`.", "cued"};
    app.set_version_flag("--version", "cued " CUED_VERSION);
    addProcessOptions(app, options);
    addSoundOptions(app, options);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : usageStatus;
    }
    // The socket's path stays as it was given, because a relative one may be the only form short enough.
    if (options.socket.empty()) options.socket = link::defaultSocketPath();
    for (auto* path :
         {&options.assetRoot, &options.hrtf, &options.record, &options.capture, &options.stateDir}) {
        if (!path->empty()) *path = replay::resolve(std::filesystem::current_path(), *path);
    }
    if (std::error_code ignored; !std::filesystem::is_directory(options.assetRoot, ignored)) {
        app.exit(CLI::ValidationError{"--asset-root", options.assetRoot.string() + " is not a folder"});
        return usageStatus;
    }
    for (const auto& [flag, path] : {std::pair{"--record", &options.record}, {"--hrtf", &options.hrtf}}) {
        if (path->empty() || options.capture.empty() || !replay::sameFile(*path, options.capture)) continue;
        app.exit(CLI::ValidationError{std::string{flag} + " and --capture name the same file"});
        return usageStatus;
    }
    return options;
}

}  // namespace cued::daemon
