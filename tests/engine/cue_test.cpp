#include "tests/engine/rig.hpp"

#include <sys/stat.h>

#include <cmath>

#include "protocol/base64.hpp"

namespace cued::test {

namespace {

std::string base64Of(std::string_view bytes) {
    std::string text;
    protocol::encodeBase64(text, bytes);
    return text;
}

std::string pcmOf(const Samples& samples) {
    return base64Of({reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)});
}

}  // namespace

TEST_CASE_FIXTURE(Stocked, "load binds a file, and says where it was") {
    CHECK(ask("load cue:again path:flat.wav") == has("ok:true"));
    CHECK(story() == "asset:loaded ok");
    CHECK(only("asset:loaded") == has("path:flat.wav url:'$'", {(folder() / "flat.wav").string()}));
    send("play cue:again");
    const Audio audio = run(1100);
    CHECK(gainAt(audio, 0) == 1);
    CHECK(ending(audio.left()) == 48'000);
}

TEST_CASE_FIXTURE(Stocked, "a load takes effect when it completes, and only sync waits for it") {
    holdLoads();
    send("load cue:slow path:flat.wav id:load; sync id:sync; play cue:tone");
    for (const char* op : {"play", "loop", "stop", "place at:[0,0]"})
        CHECK(ask("$ cue:slow", {op}) == refused("unknown-cue", "loading"));
    CHECK(peak(run(20)) > 0.1);
    forget();
    finishLoad(heldLoads().at(0));
    step();
    CHECK(story() == "asset:loaded ok ok");
    CHECK(lines().back() == has("id:sync"));
    CHECK(ask("play cue:slow") == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "the latest declaration requested wins, whichever finishes last") {
    holdLoads();
    send("load cue:x path:ramp.wav id:1");
    SUBCASE("a later load") {
        send("load cue:x path:flat.wav");
        SUBCASE("that finishes first") {
            finishLoad(heldLoads().back());
        }
        SUBCASE("that finishes last") {}
        for (const auto load : heldLoads()) finishLoad(load);
        send("loop cue:x");
        CHECK(gain() == near(1));
    }
    SUBCASE("a later define") {
        send("define cue:x spec:{freq:500 durationMs:1}; loop cue:x");
        finishLoad(heldLoads().at(0));
        CHECK(frequency(run(100).left()) == near(500, 0.01));
    }
    for (const char* forgetting : {"unload cue:x", "destroy"}) {
        SUBCASE(forgetting) {
            send(forgetting);
            finishLoad(heldLoads().at(0));
            CHECK(ask("play cue:x") == refused("unknown-cue"));
        }
    }
    CHECK(std::ranges::count(lines(), true, [](const Value& line) { return line == has("id:1 ok:true"); }) ==
          1);
}

TEST_CASE_FIXTURE(Stocked, "a load outlives the connection that asked for it") {
    holdLoads();
    Client& brief = connect();
    brief.send("load cue:x path:flat.wav id:1");
    brief.close();
    finishLoad(heldLoads().at(0));
    CHECK(brief.lines().empty());
    CHECK(ask("play cue:x") == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "a failed load says why, and leaves the name as it was") {
    send("loop cue:flat");
    REQUIRE(mkfifo((folder() / "pipe.wav").c_str(), 0600) == 0);
    std::filesystem::create_directory(folder() / "folder.wav");
    writeText(folder() / "text.wav", "not a sound");
    for (const char* path : {"missing.wav", "pipe.wav", "folder.wav", "text.wav"}) {
        forget();
        CHECK(ask("load cue:flat path:$", {path}) == refused("load-failed", path));
        CHECK(story() == "asset:failed load-failed");
        CHECK(only("asset:failed") == has("path:$ url:'$'", {path, (folder() / path).string()}));
        CHECK_FALSE(only("asset:failed")["reason"].text().empty());
    }
    CHECK(gain() == near(1));
    CHECK(ask("load cue:new path:missing.wav") == refused("load-failed"));
    CHECK(ask("state")["cues"].size() == 4);
}

TEST_CASE_FIXTURE(Stocked, "a path past the limit is refused as such") {
    CHECK(ask("load cue:x path:'$'", {std::string(4097, 'a')}) == refused("limit", "too long"));
}

TEST_CASE_FIXTURE(Stocked, "a path cannot leave its root") {
    const std::string absolute = folder() / "flat.wav";
    for (const char* path :
         {"", absolute.c_str(), "file:///flat.wav", "https://example.invalid/a.wav", "..", "a/../flat.wav"}) {
        forget();
        CHECK(ask("load cue:x path:'$'", {path}) == refused("bad-path"));
        CHECK(only("asset:failed") == has("path:'$' url:''", {path}));
    }
    std::filesystem::copy(folder() / "flat.wav", folder() / "wait..é 1.wav");
    CHECK(ask("load cue:x path:'./wait..é 1.wav'") == has("ok:true"));
}

TEST_CASE_FIXTURE(Stocked, "a path starts from its root, else the connection's, else the daemon's") {
    const TempDir game;
    const TempDir given;
    writeSound(game / "flat.wav", {{Samples(100, flatLevel / 2)}});
    writeSound(given / "flat.wav", {{Samples(100, flatLevel / 4)}});
    send("load cue:x path:flat.wav; loop cue:x");
    CHECK(gain() == near(1));
    send("hello assetRoot:'$'; load cue:x path:flat.wav; loop cue:x", {game.path().string()});
    CHECK(gain() == near(0.5));
    send("load cue:x path:flat.wav root:'$'; loop cue:x", {given.path().string()});
    CHECK(gain() == near(0.25));
}

TEST_CASE_FIXTURE(Stocked, "an undeclared cue is named by every op that needs it") {
    for (const char* request : {"play", "loop", "stop", "place at:[0,0]", "play voice:1", "play once:true",
                                "acquire request:1", "crossfade from:{cue:tone} durationMs:1", "reload"}) {
        CHECK(ask("$ cue:ghost", {request}) == refused("unknown-cue", R"("ghost")"));
    }
    CHECK(ask("looping cue:ghost") == has("ok:true looping:false"));
    CHECK(count("cue:played") == 0);
}

TEST_CASE_FIXTURE(Stocked,
                  "an event's gain is the cue's own, or 0 while muted, and its point is the one given") {
    send("define cue:plain spec:{freq:440 durationMs:10}");
    send("play cue:plain volume:0.1; play cue:flat at:[30,0,-1]; loop cue:tone at:[1,2]");
    CHECK(only("cue:played cue:plain") == has("gain:0.2 at:null"));
    CHECK(only("cue:played cue:flat") == has("gain:1 at:[30,0,-1]"));
    CHECK(only("cue:looped") == has("cue:tone gain:0.5 at:[1,2]"));
    forget();
    send("setMuted muted:true; play cue:plain; loop cue:flat");
    CHECK(only("cue:played") == has("gain:0"));
    CHECK(only("cue:looped") == has("gain:0"));
}

TEST_CASE_FIXTURE(Stocked, "redeclaring stops the named loop, and other voices keep the old sound") {
    send("loop cue:flat volume:0.5; play cue:flat voice:1 loop:true volume:0.25");
    run(20);
    SUBCASE("define") {
        send("define cue:flat spec:{freq:100 durationMs:1}");
    }
    SUBCASE("the same file again") {
        send("load cue:flat path:flat.wav");
    }
    SUBCASE("unload") {
        send("unload cue:flat");
        CHECK(ask("play cue:flat") == refused("unknown-cue"));
    }
    CHECK(gain() == near(0.25));
    CHECK(count("cue:stopped") == 1);
}

TEST_CASE_FIXTURE(Stocked, "keep leaves the loop of an identical declaration running") {
    send("loop cue:tone volume:0.1; loop cue:flat volume:0.1");
    Client& next = connect();
    const char* tone = "define cue:tone spec:{freq:100 gain:0.5 durationMs:1000}";
    int stops = 0;
    SUBCASE("when asked") {
        send("$ keep:true; load cue:flat path:flat.wav keep:true", {tone});
    }
    SUBCASE("by default, the first time") {
        next.send("$; load cue:flat path:flat.wav", {tone});
    }
    SUBCASE("with the default spelled out") {
        next.send("define cue:tone spec:{freq:100 freqTo:100 gain:0.5 durationMs:1000}");
    }
    SUBCASE("even after a failed attempt") {
        CHECK(next.ask("load cue:flat path:missing.wav") == refused("load-failed"));
        next.send("load cue:flat path:flat.wav");
    }
    SUBCASE("but not the second time") {
        next.send("$; $", {tone, tone});
        stops = 1;
    }
    SUBCASE("nor when declined") {
        next.send("$ keep:false; load cue:flat path:flat.wav keep:false", {tone});
        stops = 2;
    }
    SUBCASE("nor when the sound has changed") {
        writeSound(folder() / "flat.wav", {{Samples(48'000, 0.1F)}});
        next.send("define cue:tone spec:{freq:101 gain:0.5 durationMs:1000}; load cue:flat path:flat.wav");
        stops = 2;
    }
    CHECK(count("cue:stopped") == stops);
    CHECK(ask("state")["looping"].size() == 2 - stops);
}

TEST_CASE_FIXTURE(Stocked, "keep still updates the options") {
    send("load cue:flat path:flat.wav keep:true options:{volume:0.5}; play cue:flat");
    CHECK(gain() == near(0.5));
}

TEST_CASE_FIXTURE(Stocked, "a cue can come from memory") {
    SUBCASE("as samples, in parts") {
        send("register cue:m data:'$' more:true rate:48000 channels:2", {pcmOf({0.1F, 0.2F, 0.3F})});
        CHECK(ask("play cue:m") == refused("unknown-cue"));
        send("register cue:m data:'$' rate:48000 channels:2; play cue:m", {pcmOf({0.4F})});
        const Audio audio = run(1);
        CHECK(maxDifference(audio.left().first(3), Samples{0.1F, 0.3F, 0}) == 0);
        CHECK(maxDifference(audio.right().first(3), Samples{0.2F, 0.4F, 0}) == 0);
    }
    SUBCASE("at another rate") {
        send("register cue:m data:'$' rate:24000 channels:1; play cue:m",
             {pcmOf(sine(500, 0.5, 4800, 24'000))});
        CHECK(frequency(run(150).between(50, 150).left()) == near(500, 0.01));
    }
    SUBCASE("as a file's bytes") {
        send("register cue:m data:'$'; loop cue:m", {base64Of(readText(folder() / "flat.wav"))});
        CHECK(gain() == near(1));
    }
    SUBCASE("but not from rubbish") {
        CHECK(ask("register cue:m data:'$'", {base64Of("not a sound")}) == refused("load-failed"));
        CHECK(ask("register cue:m data:'$' rate:48000 channels:1", {pcmOf({0, NAN})}) ==
              refused("load-failed"));
        CHECK(ask("play cue:m") == refused("unknown-cue"));
    }
}

TEST_CASE_FIXTURE(Stocked, "registered cues give way to others, and only they can be unregistered") {
    const auto registering = [](const char* cue, float level) {
        return fill("register cue:$ data:'$' rate:48000 channels:1", {cue, pcmOf(Samples(100, level))});
    };
    CHECK(ask(registering("flat", 0)) == refused("conflict", "flat"));
    CHECK(ask(registering("tone", 0)) == refused("conflict", "tone"));
    send("$; $; loop cue:m", {registering("m", 0.5F), registering("m", 0.125F)});
    CHECK(gain() == near(0.5));
    send("unregister cue:m; unregister cue:flat; unregister cue:ghost");
    CHECK(ask("play cue:m") == refused("unknown-cue"));
    send("$; load cue:m path:flat.wav; unregister cue:m; loop cue:m", {registering("m", 0.5F)});
    CHECK(gain() == near(1));
}

TEST_CASE_FIXTURE(Stocked, "a batch that a register holds up is answered last") {
    holdLoads();
    send(
        "batch id:1 ops:[{op:register cue:m data:AAAAAA rate:48000 channels:1} {op:loop cue:m}]; stop cue:m");
    CHECK(story().empty());
    finishLoad(heldLoads().at(0));
    CHECK(story() == "cue:looped ok cue:stopped");
}

TEST_CASE_FIXTURE(Stocked, "requests after a register wait until it is bound") {
    holdLoads();
    send("register cue:m data:'$' rate:48000 channels:1 id:1; loop cue:m id:2",
         {pcmOf(Samples(100, flatLevel))});
    CHECK(engine().holding(id()));
    CHECK(gain() == 0);
    CHECK(story().empty());
    finishLoad(heldLoads().at(0));
    CHECK_FALSE(engine().holding(id()));
    CHECK(story().ends_with("ok cue:looped ok"));
    CHECK(gain() == near(1));
}

}  // namespace cued::test
