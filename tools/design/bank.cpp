#include <fmt/core.h>

#include "protocol/bank_file.hpp"
#include "protocol/limits.hpp"
#include "server/assets/library.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/session.hpp"
#include "tools/design/verbs.hpp"
#include "tools/design/wording.hpp"

namespace cued::design {
namespace {

std::string decodingFault(const std::filesystem::path& sound) {
    static assets::Library library{48000, assets::Pace::offline, limits::decodedBytes};
    try {
        library.load({.from = sound});
        return {};
    } catch (const assets::LoadError& error) {
        return std::string{"cannot be played: "} + error.what();
    }
}

std::string reportAsJson(const std::string& name, const protocol::BankFile& file) {
    using protocol::quote;
    std::string faults;
    for (const protocol::BankFault& fault : file.faults) {
        faults += fmt::format(R"({}{{"line":{},"field":{},"code":{},"message":{}}})",
                              faults.empty() ? "" : ",", fault.line, quote(fault.field),
                              quote(protocol::nameOf(fault.code)), quote(fault.cause));
    }
    return fmt::format(R"({{"ok":{},"file":{},"cues":{},"faults":[{}]}})", file.faults.empty(), quote(name),
                       file.bank.cues.size(), faults);
}

cli::Exit report(const std::string& name, const protocol::BankFile& file, bool asJson,
                 std::string_view success) {
    if (asJson) {
        cli::printJson(reportAsJson(name, file));
    } else if (file.faults.empty()) {
        cli::print(fmt::format("{}: {}, {}", name, counted(file.bank.cues.size(), "cue"), success),
                   cli::Style::good);
    } else {
        for (const protocol::BankFault& fault : file.faults) cli::print(fault.text(name));
        const bool more = file.faults.size() == protocol::mostBankFaults;
        cli::printError(
            fmt::format("{} has {}{}", name, more ? "at least " : "", counted(file.faults.size(), "fault")));
    }
    if (file.faults.empty()) return cli::Exit::done;
    return file.faults.front().line == 0 ? cli::Exit::usage : cli::Exit::refused;
}

cli::Exit checkBanks(const cli::Arguments& arguments, cli::Session& /*session*/) {
    cli::Exit worst = cli::Exit::done;
    for (const std::string& name : arguments.all("bank"))
        worst = std::max(
            worst, report(name, protocol::readBank(name, decodingFault), arguments.json(), "no faults"));
    return worst;
}

cli::Exit loadBank(const cli::Arguments& arguments, cli::Session& session) {
    const std::string name = *arguments.text("bank");
    const protocol::BankFile file = protocol::readBank(name);
    if (!file.faults.empty()) return report(name, file, arguments.json(), {});
    const std::filesystem::path path = std::filesystem::absolute(name);
    session.tell(protocol::LoadBank{.path = path.filename(), .root = canonical(path.parent_path())});
    return report(name, file, arguments.json(),
                  "loaded on stage " + protocol::quote(session.welcome().stage) + " and watched for changes");
}

}  // namespace

cli::Verb bankLoadVerb() {
    return {
        .name = "bank load",
        .help = "Apply a bank, and again whenever it is saved",
        .example = "bank load sounds/bank.json",
        .positionals = {{.name = "bank",
                         .value = "BANK",
                         .help = "the bank's file",
                         .offer = cli::Offer::file,
                         .required = true}},
        .run = loadBank,
        .startsDaemon = true,
        .details = "A bank is applied whole or not at all. Cues that it leaves as they were keep playing."};
}

cli::Verb bankCheckVerb() {
    return {.name = "bank check",
            .help = "Report every fault in a bank and its sound files",
            .example = "bank check sounds/bank.json",
            .positionals = {{.name = "bank",
                             .value = "BANK",
                             .help = "a bank's file",
                             .offer = cli::Offer::file,
                             .required = true,
                             .repeats = true}},
            .run = checkBanks,
            .details = "Needs no daemon. Each fault is a line of the form FILE:LINE: FIELD: CAUSE."};
}

}  // namespace cued::design
