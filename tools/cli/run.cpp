#include "tools/cli/run.hpp"

#include "protocol/wire.hpp"
#include "tools/cli/help.hpp"
#include "tools/cli/output.hpp"

namespace cued::cli {

Exit reportingFailure(bool asJson, const std::function<Exit()>& action) {
    try {
        return action();
    } catch (const Failure& failure) {
        printError(failure.what());
        return failure.status();
    } catch (const Error& error) {
        printError(error.what());
        std::string refusal;
        protocol::writeRefusal(refusal, {}, {}, error);
        if (asJson) printJson(refusal);
        return lostDaemon(error) ? Exit::noDaemon : Exit::refused;
    } catch (const std::exception& error) {
        printError(error.what());
        return Exit::usage;
    }
}

Session::Options sessionOptions(const Arguments& arguments, Session::Options inherited) {
    if (arguments.has("socket")) inherited.socket = arguments.text("socket");
    if (arguments.has("stage")) inherited.stage = arguments.text("stage");
    return inherited;
}

Exit runCommand(const Command& command, Session& session) {
    if (command.arguments.has("version")) {
        print("cuectl " CUED_VERSION);
        return Exit::done;
    }
    if (command.verb == nullptr || command.arguments.has("help")) {
        printHelp(command.verb);
        return Exit::done;
    }
    session.options().startsDaemon = command.verb->startsDaemon;
    return reportingFailure(command.arguments.json(),
                            [&] { return command.verb->run(command.arguments, session); });
}

}  // namespace cued::cli
