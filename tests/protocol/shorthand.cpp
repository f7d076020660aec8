#include "tests/protocol/shorthand.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace cued::test {
namespace {

using protocol::Json;
using protocol::JsonType;

bool isLiteral(std::string_view word) {
    return word == "true" || word == "false" || word == "null" ||
           word.find_first_not_of("0123456789+-.e") == std::string_view::npos;
}

bool jsonMatches(Json value, Json pattern) {
    if (value.type() != pattern.type()) return false;
    if (pattern.type() == JsonType::object) {
        for (const Json wanted : pattern) {
            const auto member = value.find(wanted.key());
            if (!member || !jsonMatches(*member, wanted)) return false;
        }
        return true;
    }
    if (value.size() != pattern.size()) return false;
    Json element = value.begin();
    for (const Json wanted : pattern) {
        if (!jsonMatches(element, wanted)) return false;
        ++element;
    }
    return value.string() == pattern.string() &&
           std::abs(value.number() - pattern.number()) <= 1e-7 * std::max(1.0, std::abs(pattern.number()));
}

}  // namespace

std::string fill(std::string_view text, Args args) {
    std::string filled;
    for (const Arg& arg : args) {
        const auto place = text.find('$');
        if (place == std::string_view::npos) throw std::invalid_argument{"more arguments than places"};
        filled.append(text.substr(0, place)).append(arg.text);
        text.remove_prefix(place + 1);
    }
    return filled.append(text);
}

std::string objectJson(std::string_view members) {
    constexpr auto none = std::string_view::npos;
    std::string json = "{";
    for (std::size_t i = 0; i < members.size(); ++i) {
        const char next = members[i];
        if (next == ' ' || next == ',') continue;
        if (std::string_view{"}]:"}.find(next) == none && std::string_view{"{[:"}.find(json.back()) == none)
            json += ',';
        if (std::string_view{"{}[]:"}.find(next) != none) {
            json += next;
        } else if (next == '\'') {
            const auto end = members.find('\'', i + 1);
            json += protocol::quote(members.substr(i + 1, end - i - 1));
            i = end;
        } else {
            const auto word = members.substr(i, members.find_first_of(" ,{}[]:", i) - i);
            i += word.size() - 1;
            const bool key = members.substr(i + 1).starts_with(':');
            json += isLiteral(word) && !key ? std::string{word} : protocol::quote(word);
        }
    }
    return json + '}';
}

std::string lineJson(std::string_view key, std::string_view words) {
    words.remove_prefix(words.find_first_not_of(' '));
    const auto first = words.substr(0, words.find(' '));
    return objectJson(fill("$:'$' $", {key, first, words.substr(first.size())}));
}

Value::Value(std::string_view json)
    : document_{std::make_shared<protocol::Document>()}, json_{document_->parse(json)} {}

Value::Value(std::shared_ptr<protocol::Document> document, Json json)
    : document_{std::move(document)}, json_{json} {}

Value Value::operator[](std::string_view key) const {
    const auto member = json_.find(key);
    if (!member) throw std::out_of_range{fill("no $ in $", {key, json()})};
    return {document_, *member};
}

Value Value::operator[](int index) const {
    if (index < 0 || index >= size()) throw std::out_of_range{fill("no element $ in $", {index, json()})};
    Json element = json_.begin();
    while (index-- > 0) ++element;
    return {document_, element};
}

double Value::number() const {
    if (json_.type() != JsonType::number) throw std::invalid_argument{json() + " is not a number"};
    return json_.number();
}

std::string Value::text() const {
    if (json_.type() != JsonType::string) throw std::invalid_argument{json() + " is not a string"};
    return std::string{json_.string()};
}

std::string Value::json() const {
    std::string out;
    protocol::writeJson(out, json_);
    return out;
}

bool Value::matches(const Value& pattern) const {
    return jsonMatches(json_, pattern.json_);
}

Pattern has(std::string_view members, Args args) {
    return {Value{objectJson(fill(members, args))}};
}

bool operator==(const Value& value, const Pattern& pattern) {
    return value.matches(pattern.members);
}

Refused refused(std::string_view code, std::string_view naming) {
    return {std::string{code}, std::string{naming}};
}

bool operator==(const Value& reply, const Refused& refusal) {
    return reply == has("ok:false error:{code:$}", {refusal.code}) &&
           reply["error"]["message"].text().find(refusal.naming) != std::string::npos;
}

bool operator==(double value, const Near& wanted) {
    return std::abs(value - wanted.value) <= wanted.tolerance;
}

bool operator==(const Value& value, const Near& wanted) {
    return value.number() == wanted;
}

}  // namespace cued::test
