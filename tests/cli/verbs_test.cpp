// Each verb, against a real daemon.
#include <csignal>
#include <set>

#include "protocol/design_ops.hpp"
#include "protocol/replies.hpp"
#include "protocol/wire.hpp"
#include "tests/cli/desk.hpp"

namespace cued::test {
namespace {

protocol::CueSummary summaryOf(Desk& desk, const std::string& cue) {
    for (const auto& [name, summary] : desk.json({"list"}).as<protocol::CueList>().cues) {
        if (name == cue) return summary;
    }
    throw std::runtime_error{"no cue named " + cue};
}

Finished inShell(Desk& desk, const std::string& script) {
    return run({"bash", "-c", "cuectl() { \"$0\" \"$@\"; }; " + script, cuectlProgram}, desk.daemon.launch());
}

}  // namespace

TEST_CASE("a defined cue is heard at the pitch, level and side that its flags gave") {
    Desk desk{{.capture = true}};
    desk.must({"define", "beep", "--freq", "1000", "--duration-ms", "0.1s", "--gain", ".5", "--panning",
               "equalpower"});
    desk.must({"loop", "beep", "--at", "-1,0,0"});
    REQUIRE(eventually([&] {
        return desk.json({"get", "beep"})["startMs"].number() + 300 <
               desk.json({"state"})["clockMs"].number();
    }));
    const Audio all = desk.daemon.captured();
    const double endMs = static_cast<double>(all.frames()) / 48;
    const Audio audio = all.between(endMs - 200, endMs - 100);
    CHECK(amplitudeAt(audio.left(), 1000) == doctest::Approx(0.5).epsilon(0.01));
    CHECK(peak(audio.right()) < 0.001);
}

TEST_CASE_FIXTURE(Desk, "flags reach nested fields, with units and signs") {
    must({"define", "coin", "--wave=square", "--freq", "880", "--duration-ms", "1.5s", "--gain-db", "-3",
          "--pitch", "+2", "--cooldown-ms", "250ms", "--ref-distance", "4", "--outer-deg", "90",
          "--no-cull"});
    const auto coin = summaryOf(*this, "coin");
    CHECK(coin.spec == Spec{.wave = Wave::square, .freq = 880, .freqTo = 880, .durationMs = 1500});
    CHECK(coin.options ==
          CueOptions{.spatial = {.refDistance = 4, .cone = Cone{.outerDeg = 90}, .cull = false},
                     .gainDb = -3,
                     .pitch = 2,
                     .cooldownMs = 250});

    must({"configure", "--reverb-preset", "cave", "--channels", R"({"music":{"volume":0.7}})",
          "--auto-mute-on-blur", "false", "--loop-virtualization-delay-ms", "null"});
    const auto settings = json({"state"}).as<protocol::State>().settings;
    CHECK(settings.reverb.value().preset == ReverbPreset::cave);
    CHECK(settings.autoMuteOnBlur == false);
    CHECK_FALSE(settings.loopVirtualizationDelayMs.value().has_value());
    CHECK(json({"get", "--channel", "music"})["volume"].number() == 0.7);
    CHECK(holds(must({"channels"}), "music\n"));
}

TEST_CASE_FIXTURE(Desk, "play, loop, place, set, mute and stop") {
    define("coin");
    Connection listener = game();
    CHECK(must({"play", "coin", "--at", "3,0,-1"}).empty());
    CHECK(listener.event("cue:played").as<CuePlayed>().at == Point{3, 0, -1});
    must({"loop", "coin"});
    CHECK(must({"looping", "coin"}) == "true\n");
    CHECK(holds(must({"list"}), "looping"));
    must({"place", "coin", "--at", "-2,0,1"});
    must({"set", "coin", "--volume", "0.25", "--paused"});
    const auto voice = json({"get", "coin"}).as<protocol::VoiceState>();
    CHECK(voice.at == Point{-2, 0, 1});
    CHECK(voice.volume == 0.25);
    CHECK(voice.paused);
    CHECK(json({"stats"})["voices"].number() >= 1);
    must({"mute"});
    CHECK(json({"state"})["muted"].boolean());
    must({"unmute"});
    CHECK_FALSE(json({"state"})["muted"].boolean());
    must({"set-muted", "true"});
    CHECK(json({"state"})["muted"].boolean());
    must({"stop", "coin"});
    CHECK(must({"looping", "coin"}) == "false\n");
    must({"unload", "coin"});
    CHECK(holds(must({"list"}), "has no cues"));
}

TEST_CASE_FIXTURE(Desk, "fades and crossfades outlast the cuectl that began them") {
    define("day");
    define("night");
    Connection listener = game();
    must({"loop", "day"});
    must({"fade", "day", "--to", "0.5", "--duration-ms", "50ms", "--easing", "0,0.9,1"});
    CHECK(listener.event("fade:ended")["completed"].boolean());
    CHECK(json({"get", "day"})["volume"].number() == 0.5);
    must({"fade", "day", "--to", "0", "--duration-ms", "10m"});
    must({"cancel-fade", "day"});
    CHECK_FALSE(listener.event("fade:ended")["completed"].boolean());
    must({"crossfade", "night", "--from-cue", "day", "--duration-ms", "20"});
    CHECK(json({"state"}).as<protocol::State>().looping == Arguments{"night"});
}

TEST_CASE_FIXTURE(Desk, "nodes follow the slice, the waypoints and audible") {
    define("hum");
    Connection listener = game();
    must({"slice", "--at", "0,0,0,3", "--tolerance", "0,0,0,0.5"});
    must({"node", "well", "--cue", "hum", "--rows", "0,0,-5,1", "--rows", "8,0,2,3"});
    CHECK(listener.event("node:started")["row"].number() == 1);
    must({"audible", "well", "--rows", "true,true"});
    CHECK(listener.event("node:started")["row"].number() == 0);
    must({"audible", "well", "--rows", "null"});
    CHECK(listener.event("node:ended")["row"].number() == 0);
    must({"remove-node", "well"});
    CHECK(listener.event("node:ended")["row"].number() == 1);
    must({"node", "bell", "--cue", "hum", "--trigger", "onArrive", "--rows", "[[1,0,0,3],[6,0,0,3]]"});
    must({"waypoint", "arrive", "--when", "0=5,7"});
    CHECK(listener.event("node:started")["row"].number() == 1);
}

TEST_CASE_FIXTURE(Desk, "hello, unlock, tick, focus, listener and destroy") {
    CHECK_FALSE(json({"hello", "--stage", "menu", "--locked"})["unlocked"].boolean());
    must({"unlock"});
    must({"tick", "1234", "--time-scale", "0.5"});
    must({"focus", "false"});
    const auto state = json({"state"}).as<protocol::State>();
    CHECK(state.unlocked);
    CHECK(state.timeScale == 0.5);
    CHECK_FALSE(state.focused);
    define("hum", "menu");
    must({"loop", "hum", "--at", "4,0,0"});
    must({"listener", "--at", "2,0,0"});
    CHECK(json({"get", "hum"})["loudness"].number() == doctest::Approx(0.5));
    must({"destroy"});
    CHECK(json({"state"})["cues"].size() == 0);
}

TEST_CASE_FIXTURE(Desk, "the example of each op's verb is accepted") {
    define("coin");
    writeToneFile(daemon.folder() / "theme.ogg");
    writeText(daemon.folder() / "sounds.json", R"({"cues":{"hum":{"file":"theme.ogg"}}})");
    // These stay until interrupted, name another client, end the daemon or are tested with their families.
    const std::set<std::string_view> elsewhere{"acquire", "source", "quit", "register",
                                               "record",  "tweak",  "why"};
    for (const protocol::Shape* op : protocol::allOps()) {
        if (elsewhere.contains(op->name)) continue;
        const std::string example = linesOf(must({"help", std::string{op->name}}))
                                        .back()
                                        .substr(std::string_view{"Example: "}.size());
        Connection setter = game();
        for (const char* line :
             {R"({"op":"define","cue":"coin","spec":{"freq":440,"durationMs":100}})",
              R"({"op":"load","cue":"music","path":"theme.ogg"})",
              R"({"op":"configure","snapshots":{"underwater":{"music":{"lowpassHz":600}}}})",
              R"({"op":"node","node":"well","cue":"music","rows":[[0,0,0,1],[0,0,0,2]]})"}) {
            setter.must(line);
        }
        const Finished finished = inShell(*this, "CUED_STAGE=default " + example);
        INFO(example, ": ", finished.err);
        CHECK(finished.status == 0);
    }
}

TEST_CASE_FIXTURE(Desk, "a refusal is status 1, with the cause") {
    define("coin");
    const Finished typo = ctl({"play", "cion", "--json"});
    CHECK(typo.status == 1);
    CHECK(holds(typo.err, R"(did you mean "coin"?)"));
    CHECK(Line{typo.out}.code() == "unknown-cue");
    const Finished loud = ctl({"play", "coin", "--volume", "2"});
    CHECK(loud.status == 1);
    CHECK(holds(loud.err, "--volume must be at most 1"));
    writeText(daemon.folder() / "notes.txt", "not a sound");
    CHECK(ctl({"load", "coin", "notes.txt"}).status == 1);
    CHECK(ctl({"output", "no-such-device"}).status == 1);
    CHECK(summaryOf(*this, "coin").spec.has_value());
}

TEST_CASE_FIXTURE(Desk, "load takes any path that the shell does") {
    const TempDir far;
    std::filesystem::create_directories(daemon.folder() / "deep");
    for (const char* name : {"a.wav", "-thème 1.wav", "caf\xe9.wav", "http:x.wav", "a..b\\c.wav"})
        writeToneFile(daemon.folder() / name);
    writeToneFile(far / "far.wav");
    std::filesystem::create_symlink(far / "far.wav", daemon.folder() / "link.wav");
    int number = 0;
    for (const std::string& file : Arguments{"a.wav", "~/a.wav", "deep/../a.wav", "-- '-thème 1.wav'",
                                             "caf*.wav", "http:x.wav", "a..b*", "link.wav", far / "far.wav",
                                             "<(cat a.wav)", "- <a.wav", "/dev/stdin <a.wav", "../a.wav"}) {
        const std::string cue = "cue" + std::to_string(++number);
        const Finished finished = inShell(*this, std::string{file == "../a.wav" ? "cd deep; " : ""}
                                                     .append("cuectl load ")
                                                     .append(cue)
                                                     .append(" ")
                                                     .append(file));
        INFO(file, ": ", finished.err);
        REQUIRE(finished.status == 0);
        CHECK(summaryOf(*this, cue).durationMs == doctest::Approx(1000));
    }
}

TEST_CASE_FIXTURE(Desk, "register sends a file larger than a line, or bare samples") {
    writeToneFile(daemon.folder() / "long.wav", 8);
    REQUIRE(std::filesystem::file_size(daemon.folder() / "long.wav") > 1'500'000);
    must({"register", "long", "long.wav", "--gain-db", "-6"});
    CHECK(summaryOf(*this, "long").durationMs == doctest::Approx(8000));
    CHECK(summaryOf(*this, "long").options.gainDb == -6);
    CHECK(ctl({"register", "raw", "-", "--rate", "48000", "--channels", "2"},
              std::string(std::size_t{512} << 10, '\0'))
              .status == 0);
    CHECK(summaryOf(*this, "raw").durationMs == doctest::Approx(65'536 / 48.0));
    must({"unregister", "long"});
    CHECK(json({"state"}).as<protocol::State>().cues == Arguments{"raw"});
}

TEST_CASE_FIXTURE(Desk, "a handle's cuectl stays until it ends") {
    define("coin");
    CHECK(holds(must({"play", "coin", "--voice", "4"}), "reason=finished"));
    CHECK(holds(must({"acquire", "coin", "--request", "2"}), "reason=finished"));

    Process holder{cuectlWith({"play", "coin", "--loop", "--at", "1,0,0"}), daemon.launch()};
    REQUIRE(eventually([&] { return holds(holder.out(), "Holding voice 1"); }));
    must({"move", "--voices", "1", "--at", "5,6,7"});
    CHECK(json({"get", "--voice", "1"}).as<protocol::VoiceState>().at == Point{5, 6, 7});
    CHECK(holder.running());
    SUBCASE("stopped by another") {
        must({"stop", "--voice", "1"});
    }
    SUBCASE("interrupted") {
        holder.signal(SIGINT);
    }
    CHECK(holder.wait() == 0);
    CHECK(eventually([&] { return json({"stats"})["voices"].number() == 0; }));
}

TEST_CASE_FIXTURE(Desk, "an emitter is held, and with two possible owners cuectl asks") {
    Process first{cuectlWith({"source", "7", "--at", "1,2,3", "--json"}), daemon.launch()};
    REQUIRE(eventually([&] { return linesOf(first.out()).size() == 2; }));
    const auto owner = std::to_string(static_cast<Id>(Line{linesOf(first.out())[1]}["owner"].number()));
    Process second{cuectlWith({"source", "7"}), daemon.launch()};
    REQUIRE(eventually([&] { return holds(second.out(), "Holding source 7"); }));
    const Finished unsure = ctl({"get", "--source", "7"});
    CHECK(unsure.status == 2);
    CHECK(holds(unsure.err, "--owner with one of " + owner));
    must({"source", "7", "--owner", owner, "--at", "4,5,6"});
    CHECK(json({"get", "--source", "7", "--owner", owner}).as<protocol::GroupState>().at == Point{4, 5, 6});
    must({"remove-source", "7", "--owner", owner});
    CHECK(json({"stats"})["sources"].number() == 1);
    second.signal(SIGTERM);
    CHECK(second.wait() == 0);
    CHECK(json({"stats"})["sources"].number() == 0);
}

TEST_CASE_FIXTURE(Desk, "status describes the daemon and its stages") {
    define("coin", "racer");
    const Connection racer = game("racer");
    const std::string status = must({"status"});
    for (const std::string& part :
         Arguments{"pid " + std::to_string(daemon.process().pid()), "null", "48000 Hz", "racer", "(game)"}) {
        INFO(part, " in ", status);
        CHECK(holds(status, part));
    }
    CHECK(json({"status"})["stages"].size() == 1);
    CHECK(json({"devices"}).has("devices"));
    CHECK(inShell(*this, "cuectl status >/dev/full").status == 2);
    must({"quit"});
    CHECK(daemon.process().wait() == 0);
}

TEST_CASE_FIXTURE(Desk, "watch prints the events asked for, and says when the daemon goes") {
    define("coin");
    Process all{cuectlWith({"watch"}), daemon.launch()};
    Process one{cuectlWith({"watch", "audio", "--json", "--count", "1"}), daemon.launch()};
    Process stopped{cuectlWith({"watch"}), daemon.launch()};
    for (const Process* each : {&all, &one, &stopped})
        REQUIRE(eventually([&] { return holds(each->err(), "watching"); }));
    must({"play", "coin", "--at", "3,0,-1"});
    must({"mute"});
    CHECK(one.wait() == 0);
    CHECK(Line{one.out()}.event() == "audio:muted");
    CHECK(eventually([&] { return holds(all.out(), "cue=coin gain=0.2 at=3,0,-1"); }));
    stopped.signal(SIGINT);
    CHECK(stopped.wait() == 0);
    daemon.kill();
    CHECK(all.wait() == 3);
}

TEST_CASE_FIXTURE(Desk, "send and batch relay raw lines") {
    const std::string define = R"({"op":"define","cue":"coin","spec":{"freq":440,"durationMs":50}})";
    const std::string play = R"({"op":"play","cue":"coin","id":1})";
    const Finished clean = ctl({"send"}, "\xef\xbb\xbf" + define + "\r\n\r\n// a comment\r\n" + play);
    CHECK(clean.status == 0);
    CHECK(holds(clean.out, R"({"event":"cue:played")"));
    CHECK(linesOf(clean.out).back() == R"({"id":1,"ok":true})");

    CHECK(holds(must({"send", "{\"op\": \"state\",\n \"id\": 2}"}), R"({"id":2,"ok":true)"));
    const Finished refused = ctl({"send", "{oops", play});
    CHECK(refused.status == 1);
    CHECK(holds(refused.out, "bad-json"));
    CHECK(holds(refused.out, "cue:played"));

    CHECK(ctl({"batch"}, R"({"op":"loop","cue":"coin"})"
                         "\n" +
                             play)
              .status == 0);
    CHECK(must({"looping", "coin"}) == "true\n");
    CHECK(ctl({"batch", R"({"op":"stop","cue":"coin"})", R"({"op":"play","cue":"none"})"}).status == 1);
    CHECK(must({"looping", "coin"}) == "false\n");

    std::string many;
    for (int i = 0; i < 5000; ++i)
        many += R"({"op":"looping","cue":"coin","id":)" + std::to_string(i) + "}\n";
    CHECK(linesOf(ctl({"send"}, many).out).size() == 5000);
    CHECK(ctl({"send", R"({"op":"quit"})"}).status == 0);
    CHECK(daemon.process().wait() == 0);
}

}  // namespace cued::test
