#include "protocol/wire.hpp"
#include "server/daemon/daemon.hpp"

namespace cued::daemon {

bool Daemon::handleOwnOp(ClientId client, const protocol::Request& request) {
    using protocol::View;
    const View body = request.body;
    if (body.as<protocol::GetStatus>() != nullptr) {
        answerTo(client, request)({}, View::of(status()));
    } else if (body.as<protocol::GetDevices>() != nullptr) {
        output_.list([answer = answerTo(client, request)](const Devices& devices) {
            answer({}, View::of(protocol::DeviceList{devices}));
        });
    } else if (const auto* output = body.as<protocol::SetOutput>()) {
        output_.switchTo(output->output, [answer = answerTo(client, request)](
                                             const std::optional<Error>& refusal) { answer(refusal, {}); });
    } else if (const auto* recording = body.as<protocol::Record>()) {
        record(client, *recording, answerTo(client, request));
    } else if (body.as<protocol::Quit>() != nullptr) {
        answerTo(client, request)({}, {});
        end(0);
    } else {
        return false;
    }
    return true;
}

Daemon::Answer Daemon::answerTo(ClientId client, const protocol::Request& request) {
    peers_.at(client).waiting = true;
    return [this, client, request](const std::optional<Error>& refusal, protocol::View body) {
        std::string line;
        if (refusal) {
            protocol::writeRefusal(line, request.id, protocol::opOf(request.body), *refusal);
        } else if (!request.id.empty()) {
            protocol::writeReply(line, request.id, body);
        }
        turn([&] {
            peers_.at(client).waiting = false;
            if (!line.empty()) clients_.sendReply(client, line);
        });
    };
}

protocol::Status Daemon::status() const {
    return {.version = CUED_VERSION,
            .pid = getpid(),
            .uptimeMs = std::chrono::duration<double, std::milli>{Clock::now() - started_}.count(),
            .output = output_.name(),
            .outputFault = output_.fault(),
            .rate = options_.rate,
            .block = options_.block,
            .speakers = std::string{protocol::nameOf(options_.speakers)},
            .load = pump_.load(),
            .underruns = pump_.underruns(),
            .recordings = recordings_.paths(),
            .stages = engine_.stages()};
}

void Daemon::record(ClientId client, const protocol::Record& request, const Answer& answer) {
    settledAt_ = nextSettled();
    try {
        if (request.path) {
            recordings_.start(engine_.stageOf(client), *request.path);
            unlockStages();
            return answer({}, {});
        }
        recordings_.stop(engine_.stageOf(client), [answer](const std::optional<std::string>& fault) {
            answer(fault ? std::optional{Error{ErrorCode::badPath, *fault}} : std::nullopt, {});
        });
    } catch (const Error& error) {
        answer(error, {});
    }
}

}  // namespace cued::daemon
