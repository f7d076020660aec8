// Verbs that deal in the protocol's own lines.
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <set>
#include <utility>

#include "protocol/limits.hpp"
#include "protocol/suggest.hpp"
#include "protocol/wire.hpp"
#include "tools/cli/catalogue.hpp"
#include "tools/cli/input.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/session.hpp"

namespace cued::cli {
namespace {

std::vector<std::string> eventNames() {
    std::vector<std::string> names;
    for (const protocol::Shape* event : protocol::eventShapes()) names.emplace_back(event->name);
    return names;
}

// "cue" and "cue:" mean cue:*, which a shell would want quoted.
std::string eventFilter(const std::string& typed) {
    const std::string start = typed.substr(0, typed.find('*'));
    protocol::Suggestion suggestion{typed};
    for (const std::string& name : eventNames()) {
        if (name == typed) return name;
        if (name.starts_with(start)) return start + '*';
        suggestion.consider(name);
    }
    throw Failure{Exit::usage, "there is no event " + protocol::quote(typed) + suggestion.text()};
}

Exit watchEvents(const Arguments& arguments, Session& session) {
    std::vector<std::string> filters;
    for (const std::string& typed : arguments.all("event")) filters.push_back(eventFilter(typed));
    if (filters.empty()) filters.emplace_back("*");
    const auto count = arguments.integer("count");
    if (count && *count < 1) throw Failure{Exit::usage, "--count must be at least 1"};
    const InterruptScope scope;
    printError("watching the stage " + protocol::quote(session.join({.events = filters}).stage));
    for (std::int64_t seen = 0; seen != count; ++seen) {
        const auto event = session.nextEvent();
        if (!event) break;
        printEvent(event->line, arguments.json());
    }
    return Exit::done;
}

// Passes lines to the daemon, prints all that comes back, and remembers whether any was refused.
class Relay {
public:
    explicit Relay(Session& session) : session_{session} {}

    void send(const std::vector<std::string>& lines) {
        std::string unsent;
        const auto flush = [&] {
            if (!unsent.empty()) session_.sendRaw(std::exchange(unsent, {}));
        };
        for (const std::string& line : lines) {
            const auto request = protocol::readRequest(document_, line);
            if (needsStage(request.body) && !std::exchange(onStage_, true) &&
                request.body.as<protocol::Hello>() == nullptr) {
                flush();
                session_.join({.events = {{"*"}}});
            }
            quitting_ = quitting_ || request.body.as<protocol::Quit>() != nullptr;
            if (!request.id.empty()) unanswered_.insert(request.id);
            unsent.append(unsent.empty() ? "" : "\n").append(line);
        }
        flush();
        if (!quitting_) printArrived();
    }

    void sendAll(Input input) {
        while (!input.ended() && !quitting_) {
            pollfd sources[] = {{input.descriptor(), POLLIN, 0}, {session_.descriptor(), POLLIN, 0}};
            poll(sources, 2, -1);
            if (sources[1].revents != 0) printArrived();
            if (sources[0].revents != 0) send(input.readLines());
        }
    }

    Exit finish() {
        // A request that succeeds may be silent, so one last reply shows that all have been heard.
        if (!quitting_) send({fmt::format(R"({{"op":"{}","id":{}}})", onStage_ ? "sync" : "status", lastId)});
        while (!unanswered_.empty()) {
            const auto line = session_.nextLine(Session::Clock::now() + std::chrono::minutes{10});
            if (!line) throw Error{ErrorCode::timeout, "the daemon did not answer"};
            if (noteForShowing(*line)) printJson(*line);
        }
        return refused_ ? Exit::refused : Exit::done;
    }

private:
    static constexpr std::string_view lastId = R"("cuectl send")";

    void printArrived() {
        std::vector<std::string> lines;
        while (auto line = session_.nextLine(Session::Clock::time_point{})) {
            if (noteForShowing(*line)) lines.push_back(std::move(*line));
            if (!session_.hasLine()) printJson(std::exchange(lines, {}));
        }
    }

    // False for the reply to this verb's own last request.
    bool noteForShowing(std::string_view line) {
        if (line.starts_with(R"({"event":)")) return true;
        const auto json = document_.parse(line);
        refused_ = refused_ || json.find("error");
        std::string id;
        if (const auto given = json.find("id")) protocol::writeJson(id, *given);
        if (const auto asked = unanswered_.find(id); asked != unanswered_.end()) unanswered_.erase(asked);
        return id != lastId;
    }

    Session& session_;
    protocol::Document document_;
    std::multiset<std::string> unanswered_;
    bool onStage_ = false;
    bool refused_ = false;
    bool quitting_ = false;
};

Exit sendLines(const Arguments& arguments, Session& session) {
    Relay relay{session};
    const auto given = arguments.all("line");
    std::vector<std::string> lines{given.begin(), given.end()};
    // An argument is one request, however it is laid out.
    for (std::string& line : lines) std::ranges::replace(line, '\n', ' ');
    if (!lines.empty()) relay.send(lines);
    if (!arguments.has("line")) relay.sendAll(Input{"-"});
    return relay.finish();
}

Exit sendBatch(const Arguments& arguments, Session& session) {
    std::string ops;
    protocol::Document document;
    const auto add = [&](const std::string& line) {
        try {
            protocol::writeJson(ops.append(ops.empty() ? "" : ","), document.parse(line));
        } catch (const Error& error) {
            throw Failure{Exit::usage, protocol::quote(line.substr(0, 80)) + ": " + error.what()};
        }
        if (ops.size() > limits::lineBytes)
            throw Error{ErrorCode::limit,
                        "a batch may be at most " + std::to_string(limits::lineBytes) + " bytes long"};
    };
    for (const std::string& line : arguments.all("line")) add(line);
    for (Input input{"-"}; !arguments.has("line") && !input.ended();) {
        for (const std::string& line : input.readLines()) add(line);
    }
    Relay relay{session};
    relay.send({R"({"op":"batch","ops":[)" + ops + "]}"});
    return relay.finish();
}

}  // namespace

std::vector<Verb> streamVerbs() {
    const Parameter lines{.name = "line",
                          .value = "LINE",
                          .help = "a request in JSON; with none, standard input's lines",
                          .repeats = true};
    const std::string details =
        "Replies and events are printed as they come, and the status is 1 if any request was refused.";
    return {
        {.name = "watch",
         .help = "Print the stage's events as they come",
         .example = "watch cue asset:failed",
         .positionals = {{.name = "event",
                          .value = "EVENT",
                          .help = "a name or the start of one; all by default",
                          .choices = eventNames(),
                          .repeats = true}},
         .flags = {{"count", "N", "end after this many"}},
         .run = watchEvents},
        {.name = "send",
         .help = "Send raw requests",
         .example = R"(send '{"op":"play","cue":"coin","id":1}')",
         .positionals = {lines},
         .run = sendLines,
         .details = details},
        {.name = "batch",
         .help = "Send raw requests that take effect in one audio block",
         .example = R"(batch '{"op":"stop","cue":"music"}' '{"op":"play","cue":"coin"}')",
         .positionals = {lines},
         .run = sendBatch,
         .details = details},
    };
}

}  // namespace cued::cli
