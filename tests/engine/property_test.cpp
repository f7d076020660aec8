#include "tests/engine/rig.hpp"

#include <cstdlib>
#include <set>

#include "protocol/design_ops.hpp"
#include "protocol/requests.hpp"
#include "server/engine/inputs.hpp"
#include "tests/engine/heap.hpp"
#include "tests/engine/traffic.hpp"

namespace cued::test {

namespace {

// CUED_TEST_SEEDS=1000 searches further.
unsigned seedCount() {
    const char* given = std::getenv("CUED_TEST_SEEDS");
    return given != nullptr ? std::stoi(given) : 6;
}

// Clients that come and go, each sending random requests.
class Crowd {
public:
    Crowd(Rig& rig, unsigned seed, Traffic::Sounds sounds) : traffic{seed, sounds}, rig_{rig} {
        for (Client*& client : present_) client = &join();
    }

    void act() {
        Client*& client = present_.at(traffic.oneIn(4) ? 1 : 0);
        if (traffic.oneIn(150)) {
            client->close();
            client = &join();
        }
        sent.push_back(lineJson("op", fill("$ id:$", {traffic.next(), sent.size()})));
        client->sendLine(sent.back());
        for (const auto load : rig_.heldLoads()) {
            if (traffic.oneIn(3)) rig_.finishLoad(load);
        }
    }

    // Leaves nothing in flight, and both stages empty.
    void leave() {
        while (!rig_.heldLoads().empty()) rig_.finishLoad(rig_.heldLoads().front());
        rig_.run(5);
        for (Client* client : present_) client->close();
        rig_.send(
            "hello stage:other; destroy; tweak revert:true; hello stage:default; destroy; tweak revert:true");
        rig_.run(250);
    }

    Traffic traffic;
    std::vector<std::string> sent;
    std::vector<Client*> everyone;

private:
    Client& join() {
        Client& client = *everyone.emplace_back(&rig_.connect());
        client.send("hello");
        return client;
    }

    Rig& rig_;
    std::array<Client*, 2> present_{};
};

// The numbers in `field` of the requests that were accepted, and of the events that say they ended.
void checkEachEndsOnce(const Rig& rig, const Crowd& crowd, std::string_view field) {
    std::multiset<double> begun;
    for (const Client* client : crowd.everyone) {
        for (const Value& reply : client->lines()) {
            if (!reply.contains("id") || reply["id"].json() == R"("inner")" || reply.contains("error"))
                continue;
            const Value request{crowd.sent.at(static_cast<std::size_t>(reply["id"].number()))};
            const std::string op = request["op"].text();
            if ((op == "play" || op == "acquire" || op == "crossfade") && request.contains(field))
                begun.insert(request[field].number());
        }
    }
    std::multiset<double> ended;
    for (const std::string& line : rig.allEvents) {
        const Value event{line.substr(line.find('{'))};
        if (event["event"].text() == fill("$:ended", {field})) ended.insert(event[field].number());
    }
    CHECK(begun.size() > 5);
    for (const double number : begun) CHECK_MESSAGE(ended.count(number) == 1, field, " ", number);
    for (const double number : ended) CHECK_MESSAGE(begun.count(number) == 1, field, " ", number);
}

void replayJournal(const Rig& live, Rig& copy) {
    copy.holdLoads();
    const auto renderUntil = [&](double frame) {
        while (copy.nowFrame() < frame) {
            copy.engine().commit();
            copy.render();
        }
    };
    for (const engine::Entry& entry : live.journal) {
        renderUntil(static_cast<double>(entry.frame));
        copy.engine().collect(entry.seen);
        if (const auto* bound = entry.input.as<engine::Bound>()) {
            copy.finishLoad(bound->load);
        } else {
            copy.engine().apply(entry.client, {entry.input, "0"});
        }
    }
    renderUntil(live.nowFrame());
    copy.engine().collect();
}

}  // namespace

TEST_CASE("random traffic has every op in it") {
    Traffic traffic{1, Traffic::Sounds::any};
    std::set<std::string> ops;
    for (int i = 0; i < 5000; ++i) ops.insert(Value{lineJson("op", traffic.next())}["op"].text());
    for (const auto& group : {protocol::stageOps(), protocol::designOps()}) {
        for (const protocol::Shape* op : group) CHECK_MESSAGE(ops.contains(std::string{op->name}), op->name);
    }
}

TEST_CASE("under random traffic the output stays within 1, and each handle and request ends once") {
    for (unsigned seed = 1; seed <= seedCount(); ++seed) {
        CAPTURE(seed);
        Stocked rig{{.block = seed % 2 == 0 ? 64 : 256, .journal = true}};
        rig.holdLoads(seed % 3 == 0);
        Crowd crowd{rig, seed, Traffic::Sounds::any};
        for (int i = 0; i < 1500; ++i) {
            crowd.act();
            if (crowd.traffic.oneIn(2)) rig.step();
        }
        crowd.leave();
        CHECK(peak(rig.heard()) == near(0.55, 0.45));
        CHECK(peak(rig.run(20)) == 0);
        CHECK(rig.ask("stats") == has("voices:0 sources:0 assetBytes:0"));
        checkEachEndsOnce(rig, crowd, "voice");
        checkEachEndsOnce(rig, crowd, "request");
    }
}

TEST_CASE("under random traffic sines never click") {
    // Each voice may add its own slope and that of a 2 ms ramp: about 2% of its level.
    constexpr std::int64_t mostVoices = 8;
    constexpr double allowedStep = Traffic::smoothGain * 0.02 * mostVoices;
    for (unsigned seed = 1; seed <= seedCount(); ++seed) {
        Rig rig;
        Crowd crowd{rig, seed, Traffic::Sounds::smooth};
        std::vector<double> sentMs;
        for (int i = 0; i < 1500; ++i) {
            std::int64_t voices = 0;
            for (const auto& stage : rig.engine().stages()) voices += stage.voices;
            if (voices > mostVoices)
                rig.send("hello stage:other; stop all:true; hello stage:default; stop all:true");
            sentMs.push_back(rig.nowMs());
            crowd.act();
            if (!crowd.traffic.oneIn(3)) rig.step();
        }
        crowd.leave();
        const Audio audio = rig.heard();
        CHECK(peak(audio) > Traffic::smoothGain);
        if (maxStep(audio) < allowedStep) continue;
        double clickMs = 1;
        while (maxStep(audio.between(clickMs - 1, clickMs + 0.1)) < allowedStep) ++clickMs;
        std::string before;
        for (std::size_t i = 0; i < sentMs.size(); ++i) {
            if (sentMs[i] <= clickMs && sentMs[i] > clickMs - 40)
                before += fill("\n$ $", {sentMs[i], crowd.sent[i]});
        }
        FAIL_CHECK("seed ", seed, " steps by ", maxStep(audio), " at ", clickMs, " ms, after:", before);
    }
}

TEST_CASE_FIXTURE(Stocked, "after random traffic, memory returns to where it was") {
    const auto bytesAfterRound = [&](unsigned seed) {
        {
            Crowd crowd{*this, seed, Traffic::Sounds::any};
            for (int i = 0; i < 1000; ++i) {
                crowd.act();
                if (i % 2 == 0) step();
            }
            crowd.leave();
            for (Client* client : crowd.everyone) client->forget();
        }
        forget();
        lastingChanges = std::vector<std::string>{};
        skip(2);
        return static_cast<double>(heapBytes());
    };
    // The first rounds grow the engine's queues and tables to their working size.
    for (unsigned seed = 1; seed < 4; ++seed) bytesAfterRound(seed);
    const double before = bytesAfterRound(4);
    for (unsigned seed = 1; seed < 4; ++seed) bytesAfterRound(seed);
    CHECK(bytesAfterRound(4) - before < 16'000);
}

TEST_CASE("a journal replays bit for bit, however the control thread lagged") {
    for (unsigned seed = 1; seed <= seedCount(); ++seed) {
        CAPTURE(seed);
        Rig live{{.seed = seed, .journal = true}};
        live.holdLoads();
        live.stock();
        Crowd crowd{live, seed, Traffic::Sounds::any};
        const auto lag = [&] {
            while (crowd.traffic.oneIn(3)) live.render();
        };
        for (int turn = 0; turn < 600; ++turn) {
            live.engine().collect();
            live.engine().expire();
            for (unsigned i = crowd.traffic.below(4); i > 0; --i) {
                lag();
                crowd.act();
            }
            live.engine().commit();
            lag();
        }
        crowd.leave();

        Rig copy{{.seed = seed, .output = false, .journal = true, .assetRoot = live.folder()}};
        replayJournal(live, copy);
        CHECK(peak(live.heard()) > 0.1);
        CHECK(copy.heard() == live.heard());
        const auto differ = std::ranges::mismatch(copy.allEvents, live.allEvents);
        CHECK((differ.in1 == copy.allEvents.end() ? "" : *differ.in1) ==
              (differ.in2 == live.allEvents.end() ? "" : *differ.in2));
    }
}

}  // namespace cued::test
