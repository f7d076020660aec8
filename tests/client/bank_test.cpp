#include "tests/client/rig.hpp"

namespace cued::test {

TEST_CASE("one call loads a bank") {
    Game game;
    game.writeTone("door.wav");
    writeText(
        game.daemon.folder() / "bank.json",
        R"({"cues":{"door":{"file":"door.wav","channel":"props"}},"channels":{"props":{"volume":0.5}}})");
    game.audio.loadBank("bank.json").get();
    CHECK(game.audio.channelVolume("props") == 0.5);
    const Voice door = game.audio.start("door", {.loop = true});
    game.audio.sync();
    CHECK(door.channel() == "props");
    CHECK(mentions(thrownBy([&] { game.audio.loadBank("none.json").get(); }).what(), "none.json"));
}

TEST_CASE("a daemon that comes back empty is given the game's cues, banks and settings") {
    Game game;
    game.writeTone("tone.wav");
    writeText(game.daemon.folder() / "bank.json",
              R"({"cues":{"door":{"file":"tone.wav"}},"channels":{"ui":{"volume":0.5}}})");
    game.audio.load("tone", "tone.wav").get();
    game.audio.loadBank("bank.json").get();
    game.audio.setChannelVolume("ui", 0.25);
    game.audio.muteAll();
    game.audio.loop("hum");
    const Voice voice = game.audio.start("tone", {.loop = true});
    game.audio.sync();
    game.wire().must(R"({"op":"quit"})");
    game.daemon.process().wait();
    game.daemon.start();
    game.audio.sync();
    CHECK(game.state().cues == std::vector<std::string>{"blip", "door", "hum", "tone"});
    CHECK(game.state().muted);
    CHECK(game.audio.channelVolume("ui") == 0.25);
    CHECK(game.stateOf(voice).playing);
    CHECK_FALSE(game.audio.looping("hum"));
}

}  // namespace cued::test
