// Verbs about the daemon itself, which need no stage.
#include <fmt/core.h>

#include "tools/cli/catalogue.hpp"
#include "tools/cli/op_verb.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

Text outputText(const protocol::Status& status) {
    if (!status.output) return {"none: " + status.outputFault.value_or("still opening"), Style::warning};
    return fmt::format("{}, {}, {} Hz, blocks of {}", *status.output, status.speakers, status.rate,
                       status.block);
}

Text stageStateText(const protocol::StageStatus& stage) {
    if (stage.muted) return {"muted", Style::warning};
    return stage.unlocked ? Text{"on", Style::good} : Text{"locked", Style::warning};
}

void printStages(const std::vector<protocol::StageStatus>& stages) {
    Table table{{"STAGE", "SOUND", "CUES", "LOOPS", "VOICES", "CLIENTS"}};
    for (const auto& stage : stages) {
        std::vector<std::string> clients;
        clients.reserve(stage.clients.size());
        for (const auto& client : stage.clients) {
            clients.push_back(fmt::format("{} ({})", client.client,
                                          client.name.value_or(client.game ? "a game" : "a tool")));
        }
        table.add({stage.stage, stageStateText(stage), std::to_string(stage.cues),
                   std::to_string(stage.loops), std::to_string(stage.voices), joined(clients, ", ")});
    }
    table.print();
}

Exit showStatus(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (arguments.json()) return sendOp(op, arguments, session);
    const auto status = session.ask<protocol::Status>(protocol::GetStatus{});
    Table facts;
    facts.add(
        {{"daemon", Style::dim},
         fmt::format("cued {}, pid {}, up {}", status.version, status.pid, durationText(status.uptimeMs))});
    facts.add({{"socket", Style::dim}, session.socketPath().string()});
    facts.add({{"output", Style::dim}, outputText(status)});
    facts.add(
        {{"load", Style::dim}, fmt::format("{:.1f}%, {} underruns", 100 * status.load, status.underruns)});
    for (const std::string& log : status.recordings) facts.add({{"recording", Style::dim}, log});
    facts.print();
    if (status.stages.empty()) return Exit::done;
    print("");
    printStages(status.stages);
    return Exit::done;
}

Exit listDevices(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    if (arguments.json()) return sendOp(op, arguments, session);
    const auto list = session.ask<protocol::DeviceList>(protocol::GetDevices{});
    if (list.devices.empty()) {
        print("There are no output devices. `cuectl output null` runs without one.");
        return Exit::done;
    }
    Table table{{"DEVICE", "CHANNELS"}};
    for (const auto& device : list.devices) {
        table.add(
            {device.name, std::to_string(device.channels), {device.isDefault ? "default" : "", Style::good}});
    }
    table.print();
    return Exit::done;
}

Exit quitDaemon(const protocol::Shape& /*op*/, const Arguments& arguments, Session& session) {
    printReply(session.quitDaemon(), arguments);
    return Exit::done;
}

}  // namespace

std::vector<Verb> daemonVerbs() {
    return {
        opVerb({.op = "status", .example = "status", .run = showStatus}),
        opVerb({.op = "devices", .example = "devices", .run = listDevices}),
        opVerb({"output", "output null", "output"}),
        opVerb({.op = "quit", .example = "quit", .run = quitDaemon}),
    };
}

}  // namespace cued::cli
