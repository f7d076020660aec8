#include <cmath>

#include "protocol/limits.hpp"
#include "protocol/wire.hpp"
#include "tests/protocol/printing.hpp"

namespace cued::test {

namespace {

// The line that answers a request which cannot be read, or a bare success.
Value verdictOnLine(std::string_view line) {
    protocol::Document document;
    const protocol::Request request = protocol::readRequest(document, line);
    std::string reply;
    if (const auto* invalid = request.body.as<protocol::Invalid>()) {
        protocol::writeRefusal(reply, request.id, invalid->op, {invalid->code, invalid->message});
    } else {
        protocol::writeReply(reply, request.id);
    }
    return Value{reply};
}

Value verdict(std::string_view request, Args args = {}) {
    return verdictOnLine(lineJson("op", fill(request, args)));
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

}  // namespace

TEST_CASE("a line that is not one JSON object is bad-json") {
    using namespace std::string_view_literals;
    for (const auto line : {""sv, "play"sv, "[]"sv, "3"sv, R"({"op":"sync")"sv, R"({"op":"sync"}{})"sv,
                            R"({"op":"sync",})"sv, R"({"op":"tick","t":NaN})"sv,
                            "{\"op\":\"play\",\"cue\":\"\xff\"}"sv, "{\"op\":\"sync\"}\0junk"sv}) {
        CHECK(verdictOnLine(line) == refused("bad-json"));
    }
    CHECK(verdictOnLine("\xEF\xBB\xBF{\"op\":\"sync\"}\r") == has("ok:true"));
}

TEST_CASE("a refusal keeps the id and op of a line that broke off") {
    CHECK(verdictOnLine(R"({"id":7,"op":"play","cue":)") == has("id:7 op:play ok:false"));
    CHECK(verdict("play id:8 cue:a volume:1e999") == has("id:8 op:play"));
    CHECK(verdict("play cue:a at:[1e999,-1e999] id:8") == has("id:8 op:play"));
}

TEST_CASE("a mistyped name gets a suggestion") {
    CHECK(verdict("paly") == refused("unknown-op", R"(no op named "paly"; did you mean "play"?)"));
    CHECK(verdict("play cue:a fadeinms:1") == refused("bad-field", R"(did you mean "fadeInMs"?)"));
    CHECK(verdict("play cue:a spatial:{model:liner}") == refused("bad-field", R"(did you mean "linear"?)"));
    CHECK(verdict("xylophone")["error"]["message"].text() == R"(no op named "xylophone")");
}

TEST_CASE("a wrong field is named") {
    CHECK(verdictOnLine("{}") == refused("bad-field", R"("op" is missing)"));
    CHECK(verdictOnLine(R"({"op":1})") == refused("bad-field", R"("op" must be a string)"));
    const std::pair<const char*, const char*> faults[] = {
        {"define cue:a", R"("spec" is missing)"},
        {"define cue:a spec:{freq:1}", R"("spec.durationMs" is missing)"},
        {"define cue:a spec:{freq:0 durationMs:1}", R"("spec.freq" must be above 0, not 0)"},
        {"define cue:a spec:{freq:1 durationMs:1 gain:1.5}", R"("spec.gain" must be at most 1, not 1.5)"},
        {"define cue:a spec:{freq:1 durationMs:1 wave:noise}", "sine, square, sawtooth, triangle"},
        {"define cue:'' spec:{freq:1 durationMs:1}", R"("cue" must not be empty)"},
        {"load cue:a path:a options:{gainDb:25}", "options.gainDb"},
        {"load cue:a path:a options:{loopStartMs:5 loopEndMs:5}", "loopEndMs"},
        {"play cue:5", R"("cue" must be a string, not a number)"},
        {"play cue:a cue:b", R"("cue" is given twice)"},
        {"play", "oneOf"},
        {"play cue:a oneOf:[b]", "oneOf"},
        {"play cue:a volume:-0.1", "volume"},
        {"play cue:a volume:null", "volume"},
        {"play cue:a volume:1e999", "volume"},
        {"play cue:a speed:0", "speed"},
        {"play cue:a voice:0", "voice"},
        {"play cue:a voice:1.5", R"("voice" must be a whole number)"},
        {"play cue:a loop:true", "voice"},
        {"play cue:a fadeInMs:-1", "fadeInMs"},
        {"play cue:a delayMs:1 whenMs:1", "whenMs"},
        {"play cue:a at:[1]", "[x,y,z] or [x,y]"},
        {"play cue:a at:[1,2,3,4]", "[x,y,z] or [x,y]"},
        {"play cue:a at:[1,x,3]", "at[1]"},
        {"play cue:a at:[1e300,0,0]", R"("at")"},
        {"play cue:a spatial:{refDistance:0}", "spatial.refDistance"},
        {"play cue:a spatial:{refDistance:5 maxDistance:4}", "maxDistance"},
        {"play cue:a spatial:{rolloff:-1}", "spatial.rolloff"},
        {"stop", "exactly one"},
        {"stop voice:1 channel:a", "exactly one"},
        {"stop voice:1 fadeMs:-1", "fadeMs"},
        {"set channel:a volume:2", "volume"},
        {"set all:true volume:-1", "volume"},
        {"move voices:[1,2] at:[1,2,3]", "6 numbers"},
        {"move packedVoices:AAAA", "packedVoices"},
        {"fade voice:1 to:0.5 durationMs:1 stop:true", "stop"},
        {"fade voice:1 to:0 durationMs:-1", "durationMs"},
        {"fade voice:1 to:0 durationMs:1 easing:[0]", "easing"},
        {"fade voice:1 to:0 durationMs:1 easing:[0,1e999]", "easing"},
        {"release request:1 fadeOutMs:-1", "fadeOutMs"},
        {"register cue:a data:'!'", "base64"},
        {"register cue:a data:AAAA rate:48000", "channels"},
        {"configure masterVolume:1.1", "masterVolume"},
        {"configure channels:{music:{volume:2}}", "channels.music.volume"},
        {"node node:n cue:a rows:[[1,2] [1]]", "rows"},
        {"slice at:[1,2] tolerance:[1]", "tolerance"},
        {"waypoint on:arrive when:{x:1}", "when"},
        {"waypoint on:arrive when:{3:[2,1]}", "when.3"},
        {"applyBank bank:{version:2}", "bank.version"},
    };
    for (const auto& fault : faults) CHECK(verdict(fault.first) == refused("bad-field", fault.second));
}

TEST_CASE("each limit on a line lets the largest through, and no more") {
    for (const std::size_t over : {0, 1}) {
        const Pattern wanted = has(over == 0 ? "ok:true" : "error:{code:limit}");
        const std::size_t depth = limits::nesting - 1 + over;
        CHECK(verdict("play cue:$", {std::string(limits::nameBytes + over, 'a')}) == wanted);
        CHECK(verdict("batch ops:[$]", {repeated("{op:sync}", limits::batchOps + over)}) == wanted);
        CHECK(verdict("batch ops:$$", {std::string(depth, '['), std::string(depth, ']')}) == wanted);
        CHECK(verdict("fade all:true to:0 durationMs:1 easing:[$]",
                      {repeated("0 ", limits::easingValues + over)}) == wanted);
        CHECK(verdict("hello events:[$]", {repeated("a ", limits::eventFilters + over)}) == wanted);
    }
}

TEST_CASE("a refusal stays short, however long the line") {
    const std::string huge(500'000, 'x');
    for (const std::string& request : {huge, "play " + huge + ":1", "play cue:a align:" + huge})
        CHECK(verdict(request).json().size() < 3 * limits::nameBytes);
    CHECK(verdictOnLine('"' + huge).json().size() < 300);
}

TEST_CASE("a struct is held to the same rules as its JSON") {
    const auto validating = [](const auto& op) { protocol::validate(protocol::View::of(op)); };
    CHECK_NOTHROW(validating(protocol::Play{.cue = "a"}));
    CHECK_THROWS_WITH(validating(protocol::Play{.cue = "a", .options = {.volume = NAN}}),
                      R"(field "volume" must be a finite number)");
    CHECK_THROWS_WITH(validating(protocol::Play{.cue = "\xff"}), R"(field "cue" must be UTF-8)");
    CHECK_THROWS_WITH(validating(protocol::Place{.cue = "a"}), R"(field "at" is missing)");
}

}  // namespace cued::test
