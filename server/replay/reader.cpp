#include "server/replay/reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "protocol/daemon_ops.hpp"
#include "protocol/limits.hpp"
#include "protocol/wire.hpp"
#include "server/engine/inputs.hpp"
#include "server/replay/expect.hpp"

namespace cued::replay {
namespace {

constexpr std::string_view stampKeys[] = {"frame", "ms", "seen", "client"};
constexpr auto withComments = protocol::Document::Comments::allowed;

std::optional<double> numberIn(protocol::Json line, std::string_view key, double least, double most,
                               bool whole) {
    const auto given = line.find(key);
    if (!given) return std::nullopt;
    const double number = given->number();
    if (given->type() != protocol::JsonType::number || number < least || number > most ||
        (whole && number != std::trunc(number))) {
        throw Error{ErrorCode::badField,
                    "field " + protocol::quote(key) + " must be a " + (whole ? "whole " : "") +
                        "number from " + protocol::numberText(least) + " to " + protocol::numberText(most)};
    }
    return number;
}

std::uint64_t seedIn(protocol::Json header) {
    const auto given = header.find("seed");
    if (!given) return 0;
    std::string digits;
    protocol::writeJson(digits, *given);
    std::uint64_t seed = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), seed);
    if (parsed.ec != std::errc{} || parsed.ptr != digits.data() + digits.size())
        throw Error{ErrorCode::badField, "field \"seed\" must be a whole number, and not negative"};
    return seed;
}

// The wire's reader does not know a log's own ops, and a recorded batch can hold an Invalid.
protocol::Request withInvalidOps(protocol::Request request, protocol::Json json) {
    const auto* batch = request.body.as<protocol::Batch>();
    const auto unread = [](const protocol::Request& op) {
        return op.body.as<protocol::Invalid>() != nullptr;
    };
    if (batch == nullptr || std::ranges::none_of(batch->ops, unread)) return request;
    protocol::Batch reread;
    const protocol::Json ops = *json.find("ops");
    for (const protocol::Json op : ops)
        reread.ops.push_back(protocol::readRequest(op, {}, protocol::shapesOf<protocol::Invalid>()));
    return {protocol::Message::of(std::move(reread)), std::move(request.id)};
}

bool isNoClients(const Line& line) {
    return line.as<Loaded>() != nullptr || line.as<engine::OutputOpened>() != nullptr ||
           line.as<engine::Expire>() != nullptr || line.as<engine::Late>() != nullptr;
}

}  // namespace

Reader::Reader(std::filesystem::path log, std::optional<int> rate) : lines_{std::move(log)} {
    firstText_ = lines_.next();
    if (firstText_ && readHeader(*firstText_)) firstText_.reset();
    if (rate && !hasOwnRate_) header_.rate = *rate;
    rate_ = rate.value_or(static_cast<int>(header_.rate));
}

bool Reader::readHeader(std::string_view text) {
    const auto isHeader = [&] { return document_.root().find("log") && !document_.root().find("op"); };
    try {
        const protocol::Json json = document_.parse(text, withComments);
        if (!isHeader()) return false;
        if (const protocol::Json version = *json.find("log"); version.number() != Header::currentVersion) {
            std::string cause =
                "this cuectl reads logs of version " + std::to_string(Header::currentVersion) + ", not ";
            protocol::writeJson(cause, version);
            lines_.fail(cause);
        }
        constexpr std::string_view readApart[] = {"seed"};
        header_ = protocol::read<Header>(json, readApart);
        header_.seed = seedIn(json);
        headerLine_ = lines_.number();
        hasOwnRate_ = json.find("rate").has_value();
    } catch (const Error& error) {
        if (isHeader()) lines_.fail(error.what());
        return false;
    }
    return true;
}

Frame Reader::framesIn(double ms) const {
    return std::llround(ms * rate_ / 1000);
}

Frame Reader::atOutputRate(double frame) const {
    return std::llround(rate_ == header_.rate ? frame : frame * rate_ / static_cast<double>(header_.rate));
}

std::optional<Line> Reader::next() {
    const auto text = firstText_ ? std::exchange(firstText_, {}) : lines_.next();
    if (!text) return std::nullopt;
    try {
        return readLine(document_.parse(*text, withComments));
    } catch (const Error& error) {
        const bool cutOff = header_.recorded && lines_.unfinished() && error.code() == ErrorCode::badJson;
        if (cutOff) return std::nullopt;
        const auto op = document_.root().find("op");
        return refusedLine(op ? op->string().substr(0, limits::nameBytes) : "", error);
    }
}

Line Reader::refusedLine(std::string_view op, const Error& error) const {
    protocol::Invalid invalid{std::string{op}, error.code(), error.what()};
    // The parser sees one line at a time.
    constexpr std::string_view parsersLine = "line 1, ";
    if (const auto at = invalid.message.find(parsersLine); at != std::string::npos)
        invalid.message.erase(at, parsersLine.size());
    return {lines_.number(), frame_, frame_, 1, {protocol::Message::of(invalid)}};
}

std::optional<Frame> Reader::timeOf(protocol::Json json) const {
    const auto frame = numberIn(json, "frame", 0, limits::durationMs / 1000 * rate_, true);
    const auto ms = numberIn(json, "ms", 0, limits::durationMs, false);
    if (frame && ms) throw Error{ErrorCode::badField, R"(give either "frame" or "ms")"};
    if (ms) return framesIn(*ms);
    return frame ? std::optional{atOutputRate(*frame)} : std::nullopt;
}

Line Reader::readLine(protocol::Json json) {
    const std::optional<Frame> time = timeOf(json);
    Line line{.number = lines_.number(),
              .frame = time.value_or(frame_),
              .request = withInvalidOps(protocol::readRequest(json, stampKeys, logOps()), json)};
    const auto client = numberIn(json, "client", 1, 0x1p53, true);
    line.client = client ? static_cast<ClientId>(*client) : isNoClients(line) ? 0 : 1;
    const auto seen = numberIn(json, "seen", 0, 0x1p53, true);
    line.seen = seen ? std::min(atOutputRate(*seen), line.frame) : line.frame;

    if (const auto* given = line.as<Expect>()) {
        Expect expect = *given;
        if (time && !expect.fromMs) expect.fromMs = msAt(*time);
        if (expect.toMs && framesIn(*expect.toMs) <= framesIn(expect.fromMs.value_or(0)))
            throw Error{ErrorCode::badField, R"("toMs" must come after the start of the range)"};
        line.request.body = protocol::Message::of(std::move(expect));
        return line;
    }
    if (protocol::opOf(line.request.body) == "expect") line.seen = line.frame = frame_;

    // A recording ends where its capture does, which the limiter's delay can put before the last request.
    const bool endsRecording = header_.recorded && line.as<End>() != nullptr;
    if (line.frame < frame_ && !endsRecording) {
        throw Error{ErrorCode::badField, "time goes backwards, from frame " + std::to_string(frame_) +
                                             " to " + std::to_string(line.frame)};
    }
    frame_ = line.frame;
    if (std::ranges::count(protocol::daemonOps(), line.request.body.shape) != 0 &&
        line.as<protocol::LoadBank>() == nullptr) {
        throw Error{ErrorCode::unknownOp, protocol::quote(line.request.body.shape->name) +
                                              " acts on a daemon, so a log cannot hold it"};
    }
    return line;
}

}  // namespace cued::replay
