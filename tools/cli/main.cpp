#include "tools/cli/prompt.hpp"
#include "tools/cli/run.hpp"

int main(int argc, char** argv) {
    using namespace cued::cli;
    return static_cast<int>(reportingFailure(false, [&] {
        const Command command = parseCommand({argv + 1, argv + argc});
        const Arguments& arguments = command.arguments;
        if (command.verb == nullptr && !arguments.has("help") && !arguments.has("version"))
            return runPrompt(arguments);
        Session session{sessionOptions(arguments)};
        return runCommand(command, session);
    }));
}
