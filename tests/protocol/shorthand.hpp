#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "protocol/json.hpp"

// JSON without its punctuation. `cue:coin at:[1,0,$] events:['cue:*']` is an object's members: a bare word is
// a string, a space is a comma, and each $ takes the next argument.
namespace cued::test {

struct Arg {
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Arg(Number number) : text{protocol::numberText(static_cast<double>(number))} {}
    Arg(bool flag) : text{flag ? "true" : "false"} {}
    Arg(const char* words) : text{words} {}
    Arg(std::string_view words) : text{words} {}
    Arg(std::string words) : text{std::move(words)} {}

    std::string text;
};
using Args = std::initializer_list<Arg>;

std::string fill(std::string_view text, Args args);
std::string objectJson(std::string_view members);
// The first word is the value of `key`, and the rest are members.
std::string lineJson(std::string_view key, std::string_view words);

// Part of a line that the engine sent. Asking for what it lacks fails the test.
class Value {
public:
    explicit Value(std::string_view json);

    Value operator[](std::string_view key) const;
    Value operator[](int index) const;
    bool contains(std::string_view key) const { return json_.find(key).has_value(); }
    int size() const { return static_cast<int>(json_.size()); }
    double number() const;
    std::string text() const;
    std::string json() const;
    // Objects may have more members than the pattern. Numbers agree as closely as a float can.
    bool matches(const Value& pattern) const;

private:
    Value(std::shared_ptr<protocol::Document> document, protocol::Json json);

    std::shared_ptr<protocol::Document> document_;
    protocol::Json json_;
};

// CHECK(reply == has("playing:true volume:0.5"))
struct Pattern {
    Value members;
};
Pattern has(std::string_view members, Args args = {});
bool operator==(const Value& value, const Pattern& pattern);

// CHECK(reply == refused("bad-field", "volume")), where the message must hold the second text.
struct Refused {
    std::string code;
    std::string naming;
};
Refused refused(std::string_view code, std::string_view naming = {});
bool operator==(const Value& reply, const Refused& refusal);

struct Near {
    double value;
    double tolerance;
};
inline Near near(double value, double tolerance = 1e-4) {
    return {value, tolerance};
}
bool operator==(double value, const Near& wanted);
bool operator==(const Value& value, const Near& wanted);

}  // namespace cued::test
