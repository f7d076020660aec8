#include "tools/logs/output_guard.hpp"

#include <fmt/core.h>

#include "protocol/json.hpp"
#include "server/replay/paths.hpp"
#include "tools/logs/check/baseline.hpp"

namespace cued::logs {

OutputGuard::OutputGuard(const cli::Arguments& arguments, std::initializer_list<std::string_view> flags,
                         std::span<const std::filesystem::path> logs) {
    outputs_.reserve(flags.size());
    for (const std::string_view flag : flags) {
        const auto output = arguments.text(flag);
        if (!output) continue;
        for (const auto& [otherFlag, other] : outputs_) {
            if (replay::sameFile(*output, other))
                throw cli::Failure{cli::Exit::usage,
                                   fmt::format("--{} and --{} name the same file", otherFlag, flag)};
        }
        outputs_.emplace_back(flag, *output);
    }
    for (const auto& log : logs) {
        protect("log", log);
        protect("baseline", baselineOf(log));
    }
    requireNoClash();
}

void OutputGuard::protect(std::string_view kind, const std::filesystem::path& input) {
    for (const auto& [flag, output] : outputs_) {
        if (!replay::sameFile(output, input)) continue;
        const std::lock_guard lock{mutex_};
        clash_ = fmt::format("--{} would overwrite the {} {}", flag, kind, protocol::quote(input.string()));
    }
}

void OutputGuard::requireNoClash() {
    const std::lock_guard lock{mutex_};
    if (clash_) throw cli::Failure{cli::Exit::usage, *clash_};
}

}  // namespace cued::logs
