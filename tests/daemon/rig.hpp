#pragma once

#include <doctest/doctest.h>

#include "protocol/daemon_ops.hpp"
#include "tests/support/process.hpp"

namespace cued::test {

using Clock = std::chrono::steady_clock;
using Names = std::vector<std::string>;

inline constexpr const char* syncOp = R"({"op":"sync"})";
inline constexpr const char* stateOp = R"({"op":"state"})";
// 100 Hz at half of full scale.
inline constexpr const char* defineTone =
    R"({"op":"define","cue":"tone","spec":{"freq":100,"durationMs":200,"gain":0.5}})";
inline constexpr const char* loopTone = R"({"op":"loop","cue":"tone"})";

bool contains(std::string_view text, std::string_view part);
// `pattern`, with `value` in place of each #.
std::string with(std::string_view pattern, std::string_view value);
std::string with(std::string_view pattern, std::int64_t value);
double millisecondsSince(Clock::time_point start);
// The long form of a test is asked for by an environment variable.
int countFromEnvironment(const char* name, int usual);

Connection joined(const Daemon& daemon, std::string_view stage);
protocol::Status statusOf(Connection& client);
// Sorted.
Names namesIn(protocol::Json array);
Names cuesOf(Connection& client);
Names loopsOf(Connection& client);
double clockOf(Connection& client);
// Returns once the audio clock has moved that far.
void letPlay(Connection& client, double ms);
// Of a log in the daemon's folder.
Audio replayOf(const Daemon& daemon, const char* log);

// From the first frame that is not silent to the last.
View audible(View samples);
// How far a stretch of `tone` strays from the sine that its neighbouring samples predict. A dropped or
// repeated sample gives about 0.006.
double toneError(View samples, int rate = 48000);

struct Footprint {
    double residentMb = 0;
    std::size_t descriptors = 0;
};
Footprint footprintOf(pid_t process);

// A sanitizer holds on to freed memory, so that only a plain build's says anything.
inline constexpr bool memoryIsMeasurable = !CUED_SANITIZED;

}  // namespace cued::test
