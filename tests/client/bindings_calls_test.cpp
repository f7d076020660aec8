// Each call of <cued/cued.h>, checked against what the daemon says on another connection.
#include <cued/cued.h>

#include "tests/client/rig.hpp"
#include "tests/support/measure.hpp"

namespace cued::test {
namespace {

#define MUST(call)                                                           \
    do {                                                                     \
        const cued_status outcome = (call);                                  \
        REQUIRE_MESSAGE(outcome == CUED_OK, std::string{cued_last_error()}); \
    } while (false)

// A C client on the stage of a Game, whose own client watches.
struct CGame : Game {
    explicit CGame(DaemonOptions options = {}) : Game{std::move(options)} {
        audio.sync();
        const std::string json = R"({"stage":"game","daemon":"existing","timeoutMs":20000,"socket":)" +
                                 protocol::quote(daemon.socket().string()) + R"(,"assetRoot":)" +
                                 protocol::quote(daemon.folder().string()) + '}';
        MUST(cued_connect(json.c_str(), &c));
    }
    CGame(const CGame&) = delete;
    CGame& operator=(const CGame&) = delete;
    ~CGame() { cued_disconnect(c); }

    // Leaves the event to be read.
    void await(std::string_view name, cued_handle handle = 0) const {
        REQUIRE(eventually([&] {
            for (cued_event event; cued_poll(c, &event) != 0;) {
                if (event.name == name && (handle == 0 || event.handle == handle)) return true;
            }
            return false;
        }));
    }
    std::string text(const char* field) const { return cued_event_text(c, field); }
    bool active(cued_handle handle) const { return cued_read(c, handle, CUED_ACTIVE) == 1; }
    double progress(cued_handle voice, const char* field) const {
        cued_pending* pending = nullptr;
        MUST(cued_ask_progress(c, voice, &pending));
        return take(pending, field);
    }
    double stat(const char* field) const {
        cued_pending* pending = nullptr;
        MUST(cued_ask_stats(c, &pending));
        return take(pending, field);
    }
    static double take(cued_pending* pending, const char* field) {
        double number = -1;
        CHECK(cued_pending_ready(pending, 20'000) == 1);
        MUST(cued_pending_number(pending, field, &number));
        cued_pending_free(pending);
        return number;
    }

    cued_client* c = nullptr;
};

}  // namespace

TEST_CASE("C: the stage and its channels can be set and read") {
    CGame game;
    MUST(cued_set_master_volume(game.c, 0.25));
    MUST(cued_set_channel_volume(game.c, "music", 0.5));
    MUST(cued_send(game.c, R"({"op":"set","channel":"talk","paused":true})", nullptr));
    MUST(cued_set_muted(game.c, 1));
    CHECK(cued_set_master_volume(game.c, 2) == CUED_BAD_FIELD);
    MUST(cued_sync(game.c));
    game.audio.sync();

    CHECK(game.audio.masterVolume() == 0.25);
    CHECK(game.audio.muted());
    CHECK(cued_master_volume(game.c) == 0.25);
    CHECK(cued_muted(game.c) + cued_unlocked(game.c) + cued_connected(game.c) == 3);
    CHECK(cued_read_channel(game.c, "music", CUED_VOLUME) == 0.5);
    CHECK(cued_read_channel(game.c, "talk", CUED_PAUSED) == 1);
    CHECK(std::string{cued_stage(game.c)} == "game");
    std::vector<std::string> channels;
    for (const char* const* name = cued_channels(game.c); *name != nullptr; ++name)
        channels.emplace_back(*name);
    CHECK(channels == game.audio.channels());
    CHECK(channels.back() == "talk");
}

TEST_CASE("C: a voice and a source say where they are, and a voice how far it has got") {
    CGame game;
    cued_handle car = 0, plain = 0, source = 0, through = 0;
    MUST(cued_play(game.c, "hum", R"({"loop":true,"at":[1,0,0],"channel":"cars"})", &car));
    MUST(cued_play(game.c, "hum", R"({"offsetMs":30000,"volume":0.5})", &plain));
    MUST(cued_set_position(game.c, car, 2, 3, 4));
    MUST(cued_set_speed(game.c, car, 1.5));
    CHECK(std::vector{cued_read(game.c, car, CUED_X), cued_read(game.c, car, CUED_Y),
                      cued_read(game.c, car, CUED_Z), cued_read(game.c, car, CUED_POSITIONED),
                      cued_read(game.c, car, CUED_LOOPS),
                      cued_read(game.c, car, CUED_SPEED)} == std::vector<double>{2, 3, 4, 1, 1, 1.5});
    CHECK(cued_read(game.c, plain, CUED_POSITIONED) + cued_read(game.c, plain, CUED_LOOPS) == 0);
    const char* cue = cued_voice_cue(game.c, car);
    CHECK(std::string{cued_voice_channel(game.c, car)} == "cars");
    CHECK(std::string{cue} == "hum");
    CHECK(game.progress(plain, "positionMs") >= 30'000);
    CHECK(game.progress(plain, "volume") == 0.5);

    MUST(cued_add_source(game.c, R"({"at":[0,0,-4]})", &source));
    MUST(cued_play(game.c, "hum", ("{\"source\":" + std::to_string(source) + '}').c_str(), &through));
    CHECK(cued_read(game.c, source, CUED_Z) == -4);
    CHECK(game.progress(through, "loudness") == doctest::Approx(0.25));
    MUST(cued_set_listener(game.c, 0, 0, -2));
    CHECK(game.progress(through, "loudness") == doctest::Approx(0.5));

    MUST(cued_stop(game.c, car, 5));
    game.await("voice:ended", car);
    CHECK(game.text("reason") == "stopped");
    CHECK(game.text("none").empty());
    CHECK(game.progress(car, "playing") == 0);
}

TEST_CASE("C: turning the listener round changes sides") {
    CGame game{{.capture = true}};
    const std::array<double, 3> backwards{0, 0, 1}, upwards{0, 1, 0};
    CHECK(cued_orient_listener(game.c, upwards.data(), upwards.data(), nullptr) == CUED_BAD_FIELD);
    MUST(cued_orient_listener(game.c, backwards.data(), nullptr, nullptr));
    MUST(cued_loop(game.c, "hum", R"({"at":[1,0,0],"spatial":{"panning":"equalpower"}})"));
    MUST(cued_sync(game.c));
    game.runFor(100);
    const Audio heard = game.daemon.captured();
    CHECK(peak(heard.channels[0]) > 0.4);
    CHECK(peak(heard.channels[1]) < 0.01);
}

TEST_CASE("C: questions are answered by name, and frames carry time") {
    CGame game;
    cued_pending* pending = nullptr;
    double number = 0;
    game.runFor(20);
    MUST(cued_ask_clock(game.c, &pending));
    CHECK(cued_pending_number(pending, "clock", &number) == CUED_BAD_FIELD);
    CHECK(std::string{cued_last_error()} == R"(the answer has no field "clock"; it has clockMs)");
    CHECK(CGame::take(pending, "clockMs") >= 20);

    MUST(cued_send(game.c, R"({"op":"tick","t":1234})", nullptr));
    MUST(cued_begin_untimed_frame(game.c));
    MUST(cued_play(game.c, "hum", nullptr, nullptr));
    CHECK(game.audio.stats().get().voices == 0);
    MUST(cued_end_frame(game.c));
    game.await("cue:played");
    CHECK(cued_event_number(game.c, "t") == 1234);
    CHECK(game.stat("voices") == 1);
    CHECK(game.stat("underruns") >= 0);
}

TEST_CASE("C: fades, crossfades and requests") {
    CGame game;
    cued_handle voice = 0, fade = 0, request = 0;
    MUST(cued_loop(game.c, "hum", nullptr));
    MUST(cued_crossfade(game.c, R"({"from":{"cue":"hum"},"cue":"blip","durationMs":10})", nullptr, &fade));
    MUST(cued_wait_fade(game.c, fade, 20'000));
    CHECK(game.state().looping == std::vector<std::string>{"blip"});
    game.await("fade:ended", fade);
    CHECK(cued_event_number(game.c, "completed") == 1);

    MUST(cued_crossfade(game.c, R"({"from":{"cue":"blip"},"cue":"hum","durationMs":600000})", &voice, &fade));
    CHECK(game.active(voice));
    CHECK(cued_wait_fade(game.c, fade, 1) == CUED_TIMEOUT);
    CHECK(cued_looping(game.c, "hum") == 0);

    MUST(cued_request_once(game.c, "hum", R"({"loop":true,"fadeOutMs":600000})", &request));
    MUST(cued_sync(game.c));
    MUST(cued_send(game.c, (R"({"op":"release","request":)" + std::to_string(request) + '}').c_str(),
                   nullptr));
    MUST(cued_sync(game.c));
    game.runFor(50);
    CHECK(game.active(request));
    MUST(cued_request_once(game.c, "blip", R"({"loop":true})", &request));
    MUST(cued_send(game.c, (R"({"op":"release","request":)" + std::to_string(request) + '}').c_str(),
                   nullptr));
    game.await("request:ended", request);
    CHECK(game.text("reason") == "released");
}

TEST_CASE("C: everything that a level makes ends with it, but for its cues") {
    CGame game;
    game.writeTone("tone.wav");
    cued_level* level = nullptr;
    std::array<cued_handle, 5> made{};
    cued_handle outsider = 0;
    MUST(cued_level_create(game.c, &level));
    MUST(cued_level_define(level, "wind", R"({"freq":60,"durationMs":10})", nullptr));
    MUST(cued_level_load(level, "tone", "tone.wav", nullptr));
    MUST(cued_level_wait(level));
    CHECK(cued_level_ready(level) == 1);
    MUST(cued_level_play(level, "tone", R"({"loop":true})", made.data()));
    MUST(cued_level_request_once(level, "wind", R"({"loop":true})", &made[1]));
    MUST(cued_level_add_source(level, nullptr, &made[2]));
    MUST(cued_level_add_node(level, "gale", "wind", nullptr, &made[3]));
    MUST(cued_play(game.c, "hum", nullptr, &made[4]));
    MUST(cued_level_adopt(level, made[4]));
    MUST(cued_add_node(game.c, "breeze", "wind", nullptr, &outsider));
    for (const cued_handle handle : made) CHECK(game.active(handle));
    CHECK(eventually([&] { return game.stat("voices") == 5; }));

    cued_level_free(level);
    CHECK(eventually([&] { return game.stat("voices") == 1; }));
    for (const cued_handle handle : made) CHECK(!game.active(handle));
    CHECK(cued_has_cue(game.c, "tone") == 1);
    MUST(cued_stop(game.c, outsider, 0));
    CHECK(eventually([&] { return game.stat("voices") == 0; }));
}

TEST_CASE("C: entities' sounds start, pan, stop and report failures") {
    CGame game{{.capture = true}};
    cued_entities* entities = nullptr;
    CHECK(cued_entities_create(game.c, R"({"maxDistance":0})", &entities) == CUED_BAD_FIELD);
    MUST(cued_entities_create(game.c, R"({"maxDistance":10,"rolloff":0})", &entities));
    const std::array<double, 2> listener{20, 0};
    const std::array sounds{cued_entity_sound{7, "hum", nullptr, 1, 1, 1, 10, 0, -1, -1, -1},
                            cued_entity_sound{.entity = 8, .clip = "hom", .volume = 1}};
    MUST(cued_entities_update(entities, listener.data(), sounds.data(), sounds.size()));
    game.await("entities:error");
    CHECK(game.text("kind") + ' ' + game.text("cue") == "source-play hom");
    CHECK(cued_event_number(game.c, "entity") == 8);
    CHECK(game.stat("voices") == 1);
    game.runFor(100);

    while (cued_poll(game.c, nullptr) != 0) continue;
    const cued_entity_sound unheard{.clip = "blip", .volume = 0};
    MUST(cued_entities_play(entities, &unheard, 0));
    MUST(cued_entities_update(entities, listener.data(), nullptr, 0));
    game.await("cue:played");
    CHECK(game.text("cue") == "blip");
    CHECK(eventually([&] { return game.stat("voices") == 0; }));
    cued_entities_free(entities);
    const Audio heard = game.daemon.captured();
    CHECK(peak(heard.channels[0]) == doctest::Approx(0.5).epsilon(0.01));
    CHECK(peak(heard.channels[1]) < 0.01);
}

TEST_CASE("C: a failed call clears its outputs, and NULL is refused") {
    CGame game;
    cued_handle handle = 99;
    CHECK(cued_play(game.c, "hom", nullptr, &handle) == CUED_UNKNOWN_CUE);
    CHECK(handle == 0);
    cued_pending* pending = nullptr;
    MUST(cued_ask_clock(game.c, &pending));
    cued_pending_free(pending);
    CHECK(cued_load(game.c, "door", "door.wav", R"({"keep":1})", &pending) == CUED_BAD_FIELD);
    CHECK(pending == nullptr);

    CHECK(cued_crossfade(game.c, nullptr, nullptr, nullptr) == CUED_BAD_FIELD);
    CHECK(cued_crossfade(game.c, R"({"cue":"hum"})", nullptr, nullptr) == CUED_BAD_FIELD);
    CHECK(cued_level_adopt(nullptr, 1) == CUED_BAD_FIELD);
    CHECK(cued_entities_update(nullptr, nullptr, nullptr, 0) == CUED_BAD_FIELD);
    CHECK(cued_add_source(nullptr, nullptr, &handle) == CUED_BAD_FIELD);
    CHECK(std::string{cued_stage(nullptr)} + cued_event_text(nullptr, "cue") + game.text("cue") == "");
    CHECK(*cued_channels(nullptr) == nullptr);
}

}  // namespace cued::test
