#include "tests/engine/rig.hpp"

namespace cued::test {

TEST_CASE_FIXTURE(Panned, "a node without rows is always audible, and belongs to the stage") {
    Client& game = connect();
    game.send("node node:wind cue:flat gain:0.5; slice at:[0,0,0,99] tolerance:[0,0,0,0]");
    game.close();
    CHECK(gainAt(run(1500), 1499) == near(0.5));
    CHECK(only("node:started") == has("node:wind row:0"));
    send("removeNode node:wind; removeNode node:wind");
    CHECK(gain() == 0);
    CHECK(only("node:ended") == has("node:wind row:0"));
}

TEST_CASE_FIXTURE(Panned, "a positioned node has a voice for each row, placed by the displayed dimensions") {
    send("node node:n cue:flat rows:[[-2,0,0,8] [4,0,0,-1]] extendToAll:[0,3]");
    CHECK(gains()[0] == near(0.5));
    CHECK(gains()[1] == near(0.25));
    send("slice display:[3,1,2]");
    CHECK(gains()[0] == near(1));
    CHECK(gains()[1] == near(0.125));
    CHECK(count("node:started") == 2);
}

TEST_CASE_FIXTURE(Panned, "a row is audible within the slab, edges included") {
    send(
        "slice at:[50,50,50,0,0] tolerance:[0,0,0,1,1]; node node:n cue:flat rows:[[-1,0,0,10,7]] "
        "extendToAll:[4]");
    for (const auto& place : {std::pair{8.9, 0}, {9.0, 1}, {11.0, 1}, {11.1, 0}}) {
        send("slice at:[50,50,50,$,0]", {place.first});
        CHECK(gain() == near(place.second));
    }
    CHECK(count("node:started") == 1);
    CHECK(count("node:ended") == 1);
}

TEST_CASE_FIXTURE(Panned, "an unpositioned node is one voice, audible while any row is") {
    send(
        "slice at:[0,0,0,0] tolerance:[0,0,0,1]; node node:n cue:flat positioned:false rows:[[9,0,0,1] "
        "[9,0,0,2]]");
    for (const auto& place : {std::pair{0.0, 1}, {1.5, 1}, {3.0, 1}, {4.0, 0}}) {
        send("slice at:[0,0,0,$]", {place.first});
        CHECK(gain() == near(place.second));
    }
    CHECK(count("node:started") == 1);
}

TEST_CASE_FIXTURE(Panned, "a game can say which rows are audible") {
    send("slice at:[0,0,0,0] tolerance:[0,0,0,1]; node node:n cue:flat rows:[[-2,0,0,0] [-4,0,0,9]]");
    CHECK(gain() == near(0.5));
    send("audible node:n rows:[false true]; slice at:[0,0,0,0.5]");
    CHECK(gain() == near(0.25));
    CHECK(ask("audible node:n rows:[true]") == refused("bad-field", "rows"));
    CHECK(ask("audible node:ghost rows:null") == refused("bad-field", "ghost"));
    send("audible node:n rows:null");
    CHECK(gain() == near(0.5));
}

TEST_CASE_FIXTURE(Panned, "a row waits, swells, and dies away on leaving") {
    send(
        "tick timeScale:0; node node:n cue:flat rows:[[-1,0,0]] gain:0.8 delayMs:100 fadeInMs:200 "
        "fadeOutMs:300");
    CHECK(peak(run(90)) == 0);
    CHECK(count("node:started") == 0);
    runUntil(400);
    CHECK(gainAt(heard(), 200) == near(0.4, 0.002));
    CHECK(gainAt(heard(), 310) == near(0.8));
    send("audible node:n rows:[false]");
    CHECK(gainAt(run(280), 150) == near(0.4, 0.002));
    CHECK(count("node:ended") == 0);
    CHECK(gain() == 0);
    CHECK(count("node:ended") == 1);
}

TEST_CASE_FIXTURE(Panned, "coming back during the fade begins afresh") {
    send("node node:n cue:ramp rows:[[-1,0,0]] fadeOutMs:100");
    run(300);
    send("audible node:n rows:[false]");
    run(20);
    send("audible node:n rows:[true]");
    CHECK(rampFrame(run(200).left()[7000]) == near(7000, 0.01));
    CHECK(count("node:started") == 2);
    CHECK(count("node:ended") == 1);
}

TEST_CASE_FIXTURE(Panned, "a row that leaves during its delay is never heard") {
    send("node node:n cue:flat rows:[[-1,0,0]] delayMs:100 fadeOutMs:500");
    run(50);
    send("audible node:n rows:[false]");
    CHECK(peak(run(200)) == 0);
    CHECK(count("node:started") + count("node:ended") == 0);
}

TEST_CASE_FIXTURE(Panned, "once plays once each time its row comes into range") {
    send("set channel:sfx volume:1; node node:n cue:tick trigger:once rows:[[-1,0,0]]");
    run(50);
    send("slice at:[1,1,1] tolerance:[1,1,1]; audible node:n rows:[true]");
    run(50);
    send("audible node:n rows:[false]; audible node:n rows:[true]");
    run(50);
    CHECK(framesAbove(heard().left(), 0.1).size() == 2);
    CHECK(story() == "node:started node:ended node:started node:ended");
}

TEST_CASE_FIXTURE(Panned, "a waypoint starts the matching rows of nodes of its kind") {
    send(
        "node node:in cue:tick trigger:onArrive gain:0.5 rows:[[-1,0,0,1] [-1,0,0,2] [-1,0,0,3]] "
        "extendToAll:[3]");
    send("node node:out cue:tick trigger:onDepart");
    CHECK(peak(run(30)) == 0);
    const std::pair<const char*, std::vector<double>> waypoints[] = {
        {"3:1.4", {0}}, {"3:2.5", {1, 2}}, {"3:[0,2] 0:-1", {0, 1}}, {"3:1 0:5", {}}, {"", {0, 1, 2}}};
    for (const auto& waypoint : waypoints) {
        forget();
        send("waypoint on:arrive when:{$}", {waypoint.first});
        run(30);
        std::vector<double> rows;
        for (const Value& event : events("node:started node:in")) rows.push_back(event["row"].number());
        std::ranges::sort(rows);
        CHECK(rows == waypoint.second);
        CHECK(count("node:started node:out") == 0);
    }
    forget();
    send("waypoint on:depart when:{3:77}");
    CHECK(peak(run(30)) == tickLevel);
    CHECK(only("node:started") == has("node:out"));
}

TEST_CASE_FIXTURE(Panned, "leaving range fades an arrival's sound, and never a departure's") {
    send("slice at:[0,0,0,0] tolerance:[0,0,0,1]; node node:in cue:flat trigger:onArrive rows:[[-2,0,0,0]]");
    send("node node:out cue:flat trigger:onDepart rows:[[-4,0,0,0]]; waypoint on:arrive; waypoint on:depart");
    CHECK(gain() == near(0.75));
    send("slice at:[0,0,0,9]");
    CHECK(gain() == near(0.25));
    send("slice at:[0,0,0,0]");
    CHECK(gain() == near(0.25));
}

TEST_CASE("nodes wait for their cue and the unlock, and so does the last waypoint of each kind") {
    Stocked rig{{.output = false}};
    rig.send("node node:bed cue:late; node node:sting cue:late trigger:once");
    rig.send(
        "node node:in cue:late trigger:onArrive rows:[[1,0,0] [2,0,0]]; node node:out cue:late "
        "trigger:onDepart");
    rig.send("waypoint on:arrive when:{0:1}; waypoint on:arrive when:{0:2}; waypoint on:depart");
    rig.send("audible node:in rows:[false false]; audible node:in rows:null");
    SUBCASE("the cue last") {
        rig.openOutput();
        rig.run(30);
        CHECK(rig.count("node:started") == 0);
        rig.send("load cue:late path:flat.wav");
    }
    SUBCASE("the unlock last") {
        rig.send("load cue:late path:flat.wav");
        rig.run(30);
        CHECK(rig.count("node:started") == 0);
        rig.openOutput();
    }
    CHECK(peak(rig.run(30)) > 0.7);
    CHECK(rig.count("node:started") == 4);
    CHECK(rig.only("node:started node:in") == has("row:1"));
}

TEST_CASE_FIXTURE(Panned, "an attached node sounds from the middle of its anchor") {
    send(
        "node node:n cue:flat attachTo:boat rows:[[9,9,9] [7,7,7]]; anchor anchor:boat min:[-6,-1,-1] "
        "max:[-2,1,1]");
    CHECK(gain() == near(2 * 0.25));
    send("anchor anchor:boat min:[6,0,0] max:[10,0,0]; node node:bare cue:flat attachTo:boat");
    CHECK(gains()[1] == near(3 * 0.125));
}

TEST_CASE_FIXTURE(Stocked, "a node keeps its channel and panning across restarts") {
    send(
        "set channel:ambience volume:0.5; node node:n cue:flat channel:ambience rows:[[-2,0,0]] "
        "spatial:{panning:equalpower}");
    for (int round = 0; round < 2; ++round) {
        CHECK(gains()[0] == near(0.25));
        CHECK(gains()[1] == near(0));
        send("audible node:n rows:[false]");
        CHECK(gain() == 0);
        send("audible node:n rows:[true]");
    }
}

TEST_CASE_FIXTURE(Stocked, "declaring a node again keeps an identical one sounding, and replaces another") {
    send("node node:n cue:ramp");
    runUntil(160);
    send("node node:n cue:ramp");
    CHECK(rampFrame(run(50).left()[2000]) == 160 * 48 + 2000);
    send("node node:n cue:flat gain:0.5");
    CHECK(gain() == near(0.5));
}

TEST_CASE_FIXTURE(Stocked, "declaring a node again restarts a loop of it that was stopped, and no other") {
    send("node node:n cue:flat");
    run(50);
    send("node node:n cue:flat; stop all:true");
    CHECK(gain() == 0);
    send("node node:n cue:flat; node node:n cue:flat");
    CHECK(gain() == near(1));
    CHECK(count("node:started") == 2);
}

}  // namespace cued::test
