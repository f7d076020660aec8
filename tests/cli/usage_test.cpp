// What needs no daemon: help, bad usage and the absence of one.
#include "protocol/wire.hpp"
#include "tests/cli/desk.hpp"

namespace cued::test {
namespace {

std::vector<Arguments> listedVerbs(EmptyDesk& desk) {
    std::vector<Arguments> verbs;
    for (const std::string& line : linesOf(desk.ctl({"--help"}).out)) {
        if (!line.starts_with("  ")) continue;
        const std::string name = line.substr(2, line.find("  ", 2) - 2);
        const std::size_t space = name.find(' ');
        verbs.push_back(space == std::string::npos
                            ? Arguments{name}
                            : Arguments{name.substr(0, space), name.substr(space + 1)});
    }
    return verbs;
}

}  // namespace

TEST_CASE_FIXTURE(EmptyDesk, "every verb has help, with an example, and a place in the manual page") {
    const std::string manual = ctl({"help", "--man"}).out;
    const auto verbs = listedVerbs(*this);
    REQUIRE(verbs.size() > protocol::allOps().size());
    for (Arguments verb : verbs) {
        CAPTURE(verb.front());
        verb.emplace_back("--help");
        const Finished help = ctl(verb);
        CHECK(help.status == 0);
        CHECK(holds(help.out, "Example: cuectl " + verb.front()));
        CHECK(holds(manual, ".SS\n\\&cuectl " + verb.front().substr(0, verb.front().find('-'))));
    }
}

TEST_CASE_FIXTURE(EmptyDesk, "an op's own spelling finds its verb") {
    for (const protocol::Shape* op : protocol::allOps()) {
        CAPTURE(op->name);
        CHECK(ctl({std::string{op->name}, "-h"}).status == 0);
    }
}

TEST_CASE_FIXTURE(EmptyDesk, "bad usage is status 2, names its cause, and starts no daemon") {
    const std::pair<Arguments, std::string> cases[] = {
        {{"paly", "coin"}, R"(did you mean "play"?)"},
        {{"play", "coin", "--volme", "1"}, R"(did you mean "--volume"?)"},
        {{"stop", "coin", "--fade", "1s"}, R"(did you mean "--fade-ms"?)"},
        {{"play", "coin", "--at"}, "--at needs a value"},
        {{"play", "coin", "--at", "1,x,3"}, R"(--at needs a number, not "x")"},
        {{"play", "coin", "--at", "1"}, "--at must be [x,y,z]"},
        {{"play", "coin", "--volume", "nan"}, "--volume needs a number"},
        {{"play", "coin", "--volume", "1e999"}, "--volume needs a number"},
        {{"play", "coin", "--voice", "1.5"}, "--voice needs a whole number"},
        {{"play", "coin", "--delay-ms", "2h"}, "a time such as 250ms"},
        {{"play", "coin", "extra"}, R"("extra" is one argument too many)"},
        {{"play", "caf\xe9"}, "UTF-8"},
        {{"play"}, "give either --cue or"},
        {{"loop"}, "CUE is missing"},
        {{"define", "coin", "--freq", "1"}, "--duration-ms is missing"},
        {{"define", "coin", "--freq", "1", "--duration-ms", "1", "--wave", "sqare"},
         R"(did you mean "square"?)"},
        {{"stop", "coin", "--all"}, "exactly one of --voice, --cue"},
        {{"configure", "--channels", "{music"}, "--channels needs JSON"},
        {{"load", "music", "missing.ogg"}, "missing.ogg: No such file"},
        {{"load", "music", "."}, "Is a directory"},
        {{"watch", "cue:plaied"}, R"(did you mean "cue:played"?)"},
        {{"batch", "{oops"}, "{oops"},
        {{"--sokcet", "x", "status"}, "there is no"},
    };
    for (const auto& each : cases) {
        const Finished finished = ctl(each.first);
        INFO(each.second, " in ", finished.err);
        CHECK(finished.status == 2);
        CHECK(holds(finished.err, each.second));
        CHECK(finished.out.empty());
    }
    CHECK(ctl({"status"}).status == 3);
}

TEST_CASE_FIXTURE(EmptyDesk, "with no daemon, a verb that makes no sound is status 3") {
    for (const Arguments& verb : {Arguments{"status"},
                                  {"list"},
                                  {"watch"},
                                  {"devices"},
                                  {"mute"},
                                  {"quit"},
                                  {"stop", "--all"},
                                  {"send", "{}"}}) {
        const Finished finished = ctl(verb);
        CAPTURE(verb.front());
        CHECK(finished.status == 3);
        CHECK(holds(finished.err, (home / "run/cued/socket").string()));
    }
    CHECK(Line{ctl({"--json", "state"}).out}.code() == "no-daemon");
}

TEST_CASE_FIXTURE(EmptyDesk, "declaring a cue starts a daemon, which stays until quit") {
    const Finished first = ctl({"define", "coin", "--freq", "880", "--duration-ms", "120"});
    CHECK(first.status == 0);
    CHECK(holds(first.err, "no output"));
    CHECK(holds(ctl({"list"}).out, "coin"));
    CHECK(ctl({"quit"}).status == 0);
    CHECK(ctl({"status"}).status == 3);
}

}  // namespace cued::test
