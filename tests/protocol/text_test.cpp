#include "protocol/base64.hpp"
#include "protocol/suggest.hpp"
#include "tests/protocol/printing.hpp"

namespace cued::test {

TEST_CASE("base64 carries every byte at every length, with or without padding") {
    std::string known;
    protocol::encodeBase64(known, "cued\xfb\xff");
    CHECK(known == "Y3VlZPv/");
    std::string bytes;
    for (int i = 0; i < 260; ++i) {
        std::string text;
        protocol::encodeBase64(text, bytes);
        CHECK(text.size() % 4 == 0);
        CHECK(protocol::decodeBase64(text).value() == bytes);
        CHECK(protocol::decodeBase64(text.substr(0, text.find('='))).value() == bytes);
        bytes += static_cast<char>(i * 7);
    }
    for (const char* text : {"A", "AA A", "AA=A", "====", "AAA\xc3"})
        CHECK_FALSE(protocol::decodeBase64(text));
}

TEST_CASE("the nearest name is suggested, if one is near") {
    const auto suggested = [](std::string_view typed) {
        protocol::Suggestion suggestion{typed};
        for (const char* name : {"coins", "coin", "explosion", "x"}) suggestion.consider(name);
        return suggestion.text();
    };
    for (const char* typed : {"cion", "COIN", "con", "coim"})
        CHECK(suggested(typed) == R"(; did you mean "coin"?)");
    CHECK(suggested("explsoin") == R"(; did you mean "explosion"?)");
    for (const char* typed : {"y", "door", "implosive"}) CHECK(suggested(typed).empty());
}

TEST_CASE("text and numbers are written so that any reader gets them back") {
    CHECK(protocol::quote("a\"\n\x1b\xff") == "\"a\\\"\\n\\u001b\uFFFD\"");
    CHECK(protocol::numberText(3) == "3");
    for (const double number : {0.1, -1e-300, 1e21, 5e-324, 1.7976931348623157e308, 1.0 / 3})
        CHECK(Value{protocol::numberText(number)}.number() == number);
}

TEST_CASE("the tests' shorthand is JSON, and its patterns can fail") {
    const std::string json =
        lineJson("op", fill("play cue:$ at:[1,-2 3e2] when:{3:true} name:'a b'", {"coin"}));
    CHECK(json == R"({"op":"play","cue":"coin","at":[1,-2,3e2],"when":{"3":true},"name":"a b"})");
    CHECK(Value{json} == has("cue:coin when:{}"));
    for (const char* other :
         {"cue:door", "at:[1,-2]", "at:[1,-2,301]", "when:{3:false}", "absent:1", "cue:null"})
        CHECK_FALSE(Value{json} == has(other));
}

}  // namespace cued::test
