// The input is a bank file. One that has no faults must be a request that the daemon can read.
#include <array>
#include <cstdlib>

#include "protocol/bank_file.hpp"
#include "protocol/wire.hpp"
#include "tests/fuzz/harness.hpp"

namespace cued::fuzz {

std::string newLine(unsigned seed) {
    static constexpr std::array parts{
        "{",
        R"("version":1})",
        R"("cues":{"a":{"spec":{"wave":"square","freq":440,"durationMs":9},"gainDb":-3}},)",
        R"("cues":{"b":{"file":"flat.wav","spatial":{"cone":{"innerDeg":9}}}, /* note */ "c":{"files":["tick.wav"]}},)",
        R"("channels":{"music/intro":{"volume":0.5,"lowpassHz":800}}, // note)",
        R"("ducking":[{"channel":"music","by":"talk"}],)",
        R"("snapshots":{"menu":{"sfx":{"paused":true}}},"reverb":{"preset":"hall"},)",
    };
    return parts.at(seed % parts.size());
}

void run(std::string_view input) {
    const protocol::BankFile file = protocol::parseBank(std::string{input}, folder().path());
    for (const protocol::BankFault& fault : file.faults) {
        if (fault.cause.empty()) std::abort();
    }
    if (!file.faults.empty()) return;
    std::string line;
    protocol::writeRequest(line, protocol::View::of(protocol::ApplyBank{file.bank}));
    protocol::Document document;
    if (protocol::readRequest(document, line).body.as<protocol::ApplyBank>() == nullptr) std::abort();
}

}  // namespace cued::fuzz
