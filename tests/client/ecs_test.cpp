#include <set>
#include <sstream>

#include <cued/ecs.hpp>

#include "tests/client/rig.hpp"

namespace cued::test {
namespace {

using Texts = std::vector<std::string>;

// Writes down what it is asked, and fails as it is told to.
class RecordingProvider : public AudioProvider {
public:
    Id play(std::string_view clipId, const PlaybackOptions& options) override {
        if (broken.contains(std::string{clipId})) throw std::runtime_error{"broken"};
        note("play", clipId, options.channel.value_or("-"), options.delayMs, options.loop, options.volume,
             describe(options.spatial));
        return ++last_;
    }
    void setChannelVolume(std::string_view channel, double volume) override {
        note("channel", channel, volume);
    }
    void setPlaybackVolume(Id playback, double volume) override { note("volume", playback, volume); }
    void setPlaybackPan(Id playback, double pan) override { note("pan", playback, pan); }
    void setPlaybackPosition(Id playback, const std::optional<Spatial2d>& spatial) override {
        note("position", playback, describe(spatial));
    }
    void setListener(Vec2 at) override { note("listener", at.x, at.y); }
    void stop(Id playback) override {
        if (cannotStop) throw std::runtime_error{"stuck"};
        note("stop", playback);
    }
    void dispose() override { note("dispose"); }

    Texts calls;
    std::set<std::string> broken;
    bool cannotStop = false;

private:
    static std::string describe(const std::optional<Spatial2d>& at) {
        std::ostringstream text;
        if (at)
            text << at->x << ',' << at->y << '/' << at->refDistance.value_or(0) << '/'
                 << at->maxDistance.value_or(0);
        return at ? text.str() : "centred";
    }
    template <class... Part>
    void note(const char* call, const Part&... parts) {
        std::ostringstream text;
        text << call;
        ((text << ' ' << parts), ...);
        calls.push_back(text.str());
    }

    Id last_ = 0;
};

struct World {
    explicit World(Duration retryFor = 1h)
        : system{provider,
                 queue,
                 {.getListener = [this] { return listener; },
                  .spatialDefaults = {.refDistance = 10, .maxDistance = 100},
                  .onError = [this](const AudioError<int>& error) { errors.push_back(error); },
                  .retryFor = retryFor}} {}

    Texts tick() {
        system.update(sources);
        return std::exchange(provider.calls, {});
    }

    RecordingProvider provider;
    AudioQueue queue;
    std::map<int, AudioSource> sources;
    std::optional<Vec2> listener;
    std::vector<AudioError<int>> errors;
    AudioSystem<int> system;
};

}  // namespace

TEST_CASE("the queue drains in order, and requeues at its front") {
    AudioQueue queue;
    queue.play("a");
    queue.play("b");
    const auto drained = queue.drain();
    CHECK(queue.size() == 0);
    queue.play("c");
    queue.requeueFront(drained);
    Texts order;
    for (const auto& entry : queue.drain()) order.push_back(entry.clipId);
    CHECK(order == Texts{"a", "b", "c"});
}

TEST_CASE("the system plays what is queued, in order and once") {
    World world;
    world.queue.play("a", {.channel = "ui", .delayMs = 5, .volume = 0.5});
    world.queue.play("b");
    CHECK(world.tick() == Texts{"play a ui 5 0 0.5 centred", "play b - 0 0 1 centred"});
    CHECK(world.tick().empty());
}

TEST_CASE("sources start, retune, restart and stop") {
    World world;
    AudioSource& source = world.sources[7] = {.clipId = "a"};
    CHECK(world.tick() == Texts{"play a - 0 0 1 centred"});
    CHECK(world.tick().empty());
    source.volume = 0.5;
    CHECK(world.tick() == Texts{"volume 1 0.5"});
    source.clipId = "b";
    CHECK(world.tick() == Texts{"stop 1", "play b - 0 0 0.5 centred"});
    source.channel = "ui";
    CHECK(world.tick() == Texts{"stop 2", "play b ui 0 0 0.5 centred"});
    source.loop = true;
    CHECK(world.tick() == Texts{"stop 3", "play b ui 0 1 0.5 centred"});
    world.sources.clear();
    CHECK(world.tick() == Texts{"stop 4"});
    CHECK(world.tick().empty());
}

TEST_CASE("a source is positioned only with a listener, and its own fall-off beats the defaults") {
    World world;
    AudioSource& source =
        world.sources[7] = {.clipId = "a", .spatial = {{.x = 1, .y = 2, .maxDistance = 50}}};
    CHECK(world.tick() == Texts{"play a - 0 0 1 centred"});
    world.listener = {3, 4};
    CHECK(world.tick() == Texts{"listener 3 4", "position 1 1,2/10/50"});
    source.spatial->x = 9;
    CHECK(world.tick() == Texts{"position 1 9,2/10/50"});
    source.spatial.reset();
    CHECK(world.tick() == Texts{"position 1 centred"});
}

TEST_CASE("a source is validated") {
    const std::vector<std::pair<std::string, AudioSource>> faulty{
        {"clipId", {}},
        {"channel", {.clipId = "a", .channel = ""}},
        {"volume", {.clipId = "a", .volume = 1.5}},
        {"finite", {.clipId = "a", .spatial = {{.x = std::numeric_limits<double>::infinity()}}}},
        {"refDistance", {.clipId = "a", .spatial = {{.refDistance = 0}}}},
        {"maxDistance", {.clipId = "a", .spatial = {{.refDistance = 5, .maxDistance = 4}}}},
        {"rolloff", {.clipId = "a", .spatial = {{.rolloff = -1}}}},
    };
    for (const auto& [cause, source] : faulty) {
        World world;
        world.sources[1] = source;
        CHECK(world.tick().empty());
        REQUIRE(world.errors.size() == 1);
        CHECK_MESSAGE(mentions(world.errors[0].error, cause), world.errors[0].error);
    }
}

TEST_CASE("failures go to onError, and what failed is tried again in order") {
    World world;
    world.provider.broken = {"a", "c", "s"};
    for (const char* clip : {"a", "b", "c"}) world.queue.play(clip);
    world.sources[7] = {.clipId = "s"};
    CHECK(world.tick() == Texts{"play b - 0 0 1 centred"});
    CHECK(world.tick().empty());
    REQUIRE(world.errors.size() == 3);
    CHECK((world.errors[0].kind == AudioErrorKind::oneShotPlay && world.errors[0].clipId == "a" &&
           !world.errors[0].entity));
    CHECK((world.errors[2].kind == AudioErrorKind::sourcePlay && world.errors[2].entity == 7 &&
           world.errors[2].error == "broken"));

    world.provider.broken.clear();
    world.queue.play("d");
    CHECK(world.tick() == Texts{"play a - 0 0 1 centred", "play c - 0 0 1 centred", "play d - 0 0 1 centred",
                                "play s - 0 0 1 centred"});
    world.provider.cannotStop = true;
    world.sources.clear();
    world.tick();
    CHECK((world.errors.back().kind == AudioErrorKind::sourceStop && world.errors.back().clipId == "s" &&
           world.errors.back().entity == 7));
}

TEST_CASE("a one-shot that keeps failing is given up") {
    World world{5ms};
    world.provider.broken = {"a"};
    world.queue.play("a");
    world.tick();
    CHECK(world.queue.size() == 1);
    CHECK(eventually([&] { return world.tick().empty() && world.queue.size() == 0; }));
}

TEST_CASE("the client's provider loads clips, resolves others, and stops its playbacks when disposed") {
    Game game;
    game.writeTone("known.wav");
    game.writeTone("found.wav");
    const auto resolve = [](std::string_view id) {
        return id == "nobody" ? std::nullopt : std::optional{std::string{id} + ".wav"};
    };
    ClientProvider provider{game.audio,
                            {.clips = {{"known", "known.wav"}}, .masterVolume = 0.5, .resolveClip = resolve}};
    AudioQueue queue;
    AudioSystem<int> system{provider, queue, {.onError = [](const auto&) {}, .retryFor = patience}};
    for (const char* clip : {"known", "found", "hum"}) queue.play(clip, {.loop = true});
    REQUIRE(game.until([&] {
        system.update(std::map<int, AudioSource>{});
        return queue.size() == 0;
    }));
    CHECK(game.audio.stats().get().voices == 3);
    CHECK(game.audio.masterVolume() == 0.5);
    CHECK(thrownBy([&] { provider.play("nobody", {}); }).code() == ErrorCode::unknownCue);
    CHECK(game.until(
        [&] { return thrownBy([&] { provider.play("missing", {}); }).code() == ErrorCode::loadFailed; }));
    game.audio.loop("blip");
    provider.dispose();
    CHECK(game.until([&] { return game.audio.stats().get().voices == 1; }));
}

TEST_CASE(
    "a source is heard with planar panning, centred without a listener, and not again once it has ended") {
    Game game{{.capture = true}};
    const Heard<VoiceEnded> ended{game.audio};
    ClientProvider provider{game.audio};
    AudioQueue queue;
    std::optional<Vec2> listener;
    AudioSystem<int> system{provider,
                            queue,
                            {.getListener = [&] { return listener; },
                             .spatialDefaults = {.refDistance = 50, .maxDistance = 100}}};
    std::vector<std::pair<int, AudioSource>> sources{{1, {.clipId = "blip", .volume = 0}}};
    system.update(sources);
    REQUIRE(game.until([&] { return ended.size() == 1; }));
    system.update(sources);
    CHECK(game.audio.stats().get().voices == 0);

    sources = {{2, {.clipId = "hum", .loop = true, .volume = 0.5, .spatial = {{.x = 0, .y = 7}}}}};
    system.update(sources);
    game.runFor(100);
    listener = {10, 7};
    system.update(sources);
    sources[0].second.spatial->x = 110;
    system.update(sources);
    game.runFor(200);
    const Audio capture = game.daemon.captured();
    const double startMs = static_cast<double>(framesAbove(capture.left(), 1e-3).front()) / 48;
    const double endMs = static_cast<double>(capture.frames()) / 48;
    const Audio centred = capture.between(startMs + 10, startMs + 80);
    const Audio aside = capture.between(endMs - 120, endMs - 60);
    CHECK(peak(centred.left()) == doctest::Approx(0.25).epsilon(0.01));
    CHECK(peak(centred.right()) == doctest::Approx(0.25).epsilon(0.01));
    CHECK(peak(aside.right()) == doctest::Approx(0.125).epsilon(0.01));
    CHECK(peak(aside.left()) < 1e-4);
    CHECK(maxStep(capture) < 0.01);
}

}  // namespace cued::test
