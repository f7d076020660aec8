#include <thread>

#include "protocol/wire.hpp"
#include "server/engine/inputs.hpp"
#include "server/replay/reader.hpp"
#include "tools/cli/session.hpp"
#include "tools/logs/check/finding.hpp"
#include "tools/logs/verbs.hpp"

namespace cued::logs {
namespace {

// `json` as text, with each number passed through `map` along with its name.
template <class Map>
std::string withNumbers(protocol::Json json, const Map& map) {
    if (json.type() == protocol::JsonType::number)
        return protocol::numberText(map(json.key(), json.number()));
    std::string text;
    if (json.size() == 0) {
        protocol::writeJson(text, json);
        return text;
    }
    const bool object = json.type() == protocol::JsonType::object;
    for (const protocol::Json child : json)
        text += (text.empty() ? "" : ",") + (object ? protocol::quote(child.key()) + ':' : "") +
                withNumbers(child, map);
    return object ? '{' + text + '}' : '[' + text + ']';
}

// Sends a log to the daemon, with a connection for each of its clients.
class LiveSender {
public:
    LiveSender(const std::filesystem::path& log, const replay::Overrides& overrides,
               cli::Session::Options options)
        : log_{log}, reader_{log}, base_{replay::baseOf(log, overrides)}, options_{std::move(options)} {}

    bool run() {
        while (const auto line = reader_.next()) {
            if (const auto* refused = line->as<replay::Refused>()) refusals_.recorded(line->client, *refused);
            const bool ends = line->as<replay::End>() != nullptr;
            if (!ends && !isForTheDaemon(*line)) continue;
            std::this_thread::sleep_until(
                start_ + std::chrono::microseconds{line->frame * 1'000'000 / reader_.rate()});
            if (ends) break;
            send(*line);
        }
        return refusals_.unexpected().empty();
    }

private:
    using Clock = cli::Session::Clock;

    struct Client {
        explicit Client(cli::Session::Options options) : session{std::move(options)} {}
        cli::Session session;
        std::optional<Id> number;  // the daemon's own for it
        double clockAheadMs = 0;   // of the log's
    };

    static bool isForTheDaemon(const replay::Line& line) {
        return protocol::findOp(line.request.body.shape->name) != nullptr ||
               line.as<protocol::Invalid>() != nullptr || line.as<engine::Close>() != nullptr;
    }

    void send(const replay::Line& line) {
        if (line.as<engine::Close>() != nullptr) {
            clients_.erase(line.client);
        } else if (const auto* invalid = line.as<protocol::Invalid>()) {
            refuse(line, invalid->op, {invalid->code, invalid->message});
        } else {
            try {
                request(line);
            } catch (const Error& error) {
                if (cli::lostDaemon(error)) throw;
                refuse(line, std::string{line.request.body.shape->name}, {error.code(), error.what()});
            }
        }
    }

    void request(const replay::Line& line) {
        const auto began = Clock::now();
        Client& client = clients_.try_emplace(line.client, options_).first->second;
        const auto body = replay::mapPaths(line.request.body, [&](const std::string& path) {
            return replay::resolve(base_, path).string();
        });
        const auto* hello = body.as<protocol::Hello>();
        if (hello != nullptr || !client.number)
            join(client, hello != nullptr ? *hello : protocol::Hello{}, line.frame);
        if (hello == nullptr) client.session.request(translated(body, client).body);
        // The refusals inside a batch.
        while (const auto other = client.session.nextEvent(Clock::now())) {
            if (const auto json = document_.parse(other->line); json.find("error")) {
                const auto refusal = protocol::readTrusted<protocol::Refusal>(json);
                refuse(line, refusal.op.value_or(""), refusal.error);
            }
        }
        // What stands at the very start is setting up, and the log's time waits for it.
        if (line.frame == 0) start_ += Clock::now() - began;
    }

    void join(Client& client, protocol::Hello hello, replay::Frame frame) {
        if (options_.stage) hello.stage.reset();
        if (!hello.assetRoot) hello.assetRoot = replay::resolve(base_, reader_.header().assetRoot);
        hello.events.reset();
        hello.mirror = false;
        const protocol::Welcome& welcome = client.session.join(hello);
        client.number = welcome.client;
        const double logClockMs =
            reader_.msAt(frame - stageStarts_.try_emplace(welcome.stage, frame).first->second);
        client.clockAheadMs = welcome.state.clockMs - logClockMs;
    }

    // The daemon has its own numbers for the clients, and its own clock.
    protocol::Request translated(const protocol::Message& body, const Client& client) {
        std::string line;
        protocol::writeRequest(line, body);
        const auto renumber = [&](std::string_view key, double number) {
            if (key == "whenMs") return std::max(number + client.clockAheadMs, 0.0);
            return key == "owner" ? static_cast<double>(numberOf(static_cast<Id>(number))) : number;
        };
        return protocol::readRequest(document_, withNumbers(document_.parse(line), renumber));
    }

    Id numberOf(replay::ClientId client) const {
        constexpr Id nobody = Id{1} << 52;
        const auto found = clients_.find(client);
        return found != clients_.end() ? found->second.number.value_or(nobody) : nobody;
    }

    void refuse(const replay::Line& line, const std::string& op, const protocol::Refusal::Cause& cause) {
        printFindings(log_, {{reader_.msAt(line.frame), line.number, {}, cause.message}});
        refusals_.replayed(line.client, {op, cause.code}, {line.number, line.frame, cause.message});
    }

    std::filesystem::path log_;
    replay::Reader reader_;
    std::filesystem::path base_;
    cli::Session::Options options_;
    Clock::time_point start_ = Clock::now();
    std::map<replay::ClientId, Client> clients_;
    std::map<std::string, replay::Frame> stageStarts_;
    replay::Refusals refusals_;
    protocol::Document document_;
};

}  // namespace

cli::Exit sendLive(const std::filesystem::path& log, const replay::Overrides& overrides,
                   cli::Session& session) {
    return LiveSender{log, overrides, session.options()}.run() ? cli::Exit::done : cli::Exit::refused;
}

}  // namespace cued::logs
