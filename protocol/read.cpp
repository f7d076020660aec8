#include <algorithm>
#include <array>
#include <cmath>

#include "protocol/base64.hpp"
#include "protocol/limits.hpp"
#include "protocol/rules.hpp"
#include "protocol/suggest.hpp"
#include "protocol/wire.hpp"

namespace cued::protocol {
namespace {

void expect(Json json, JsonType type, std::string_view wanted, const Path& path) {
    static constexpr std::array given{"null",     "true or false", "a number",
                                      "a string", "an array",      "an object"};
    if (json.type() != type) {
        refuse(path,
               "must be " + std::string{wanted} + ", not " + given.at(static_cast<std::size_t>(json.type())));
    }
}

double readNumber(Json json, const Path& path) {
    expect(json, JsonType::number, "a number", path);
    return json.number() + 0.0;  // -0 is written as 0, so it must act as 0 for a log to replay exactly
}

std::int64_t readInteger(Json json, const Path& path) {
    expect(json, JsonType::number, "a whole number", path);
    const double number = json.number();
    if (number != std::trunc(number)) refuse(path, "must be a whole number, not " + numberText(number));
    if (std::abs(number) >= 0x1p63) refuse(path, "is too large");
    return static_cast<std::int64_t>(number);
}

std::uint8_t readChoice(Json json, std::span<const std::string_view> choices, const Path& path) {
    expect(json, JsonType::string, "a string", path);
    const auto found = std::ranges::find(choices, json.string());
    if (found != choices.end()) return static_cast<std::uint8_t>(found - choices.begin());
    std::string all;
    Suggestion suggestion{json.string()};
    for (const std::string_view choice : choices) {
        all.append(all.empty() ? "" : ", ").append(choice);
        suggestion.consider(choice);
    }
    refuse(path, "must be one of " + all + "; not " + quote(json.string().substr(0, limits::nameBytes)) +
                     suggestion.text());
}

// From `least` to `most` numbers, of three at most; the rest are 0.
std::array<double, 3> readTuple(Json json, std::size_t least, std::size_t most, std::string_view form,
                                const Path& path) {
    expect(json, JsonType::array, form, path);
    if (json.size() < least || json.size() > most) refuse(path, "must be " + std::string{form});
    std::array<double, 3> numbers{};
    std::size_t count = 0;
    for (const Json each : json) {
        numbers.at(count) = readNumber(each, {&path, {}, count});
        ++count;
    }
    return numbers;
}

Point readPoint(Json json, const Path& path) {
    const auto [x, y, z] = readTuple(json, 2, 3, "[x,y,z] or [x,y]", path);
    return json.size() == 2 ? Point{x, y} : Point{x, y, z};
}

Interval readInterval(Json json, const Path& path) {
    if (json.type() == JsonType::number) return json.number();
    const auto ends = readTuple(json, 2, 2, "a number or [low, high]", path);
    return {ends[0], ends[1]};
}

Easing readEasing(Json json, const Path& path) {
    if (json.type() != JsonType::array) return static_cast<Ease>(readChoice(json, namesOf<Ease>(), path));
    if (json.size() < 2) refuse(path, "needs at least two values");
    std::vector<double> values;
    for (const Json each : json) values.push_back(readNumber(each, {&path, {}, values.size()}));
    return values;
}

Bytes readBytes(Json json, const Path& path) {
    expect(json, JsonType::string, "a base64 string", path);
    auto decoded = decodeBase64(json.string());
    if (!decoded) refuse(path, "is not valid base64");
    return {std::move(*decoded)};
}

std::vector<Request> readRequests(Json json, const Path& path) {
    expect(json, JsonType::array, "an array of requests", path);
    checkCount(json.size(), limits::batchOps, path);
    std::vector<Request> requests;
    requests.reserve(json.size());
    for (const Json each : json) requests.push_back(readRequest(each));
    return requests;
}

[[noreturn]] void refuseUnknown(const Shape& shape, const Path& path) {
    Suggestion suggestion{path.name};
    for (const Field& field : shape.fields) suggestion.consider(field.name);
    refuse(path, "is unknown" + suggestion.text());
}

class Reader {
public:
    explicit Reader(bool strict) : strict_{strict} {}

    void object(Json json, const Shape& shape, void* object, const Path& path, Keys ignored = {}) const {
        expect(json, JsonType::object, "an object", path);
        std::uint64_t given = 0;
        for (const Json member : json) {
            const Path inner{&path, member.key()};
            if (std::ranges::find(ignored, inner.name) != ignored.end()) continue;
            const Field* field = shape.find(inner.name);
            if (field == nullptr) {
                if (strict_) refuseUnknown(shape, inner);
                continue;
            }
            const std::uint64_t bit = std::uint64_t{1} << (field - shape.fields.data());
            if ((given & bit) != 0) refuse(inner, "is given twice");
            given |= bit;
            if (member.type() == JsonType::null && field->isNullable) continue;
            value(member, *field, *field->type, field->in(object), inner);
        }
        if (!strict_) return;
        for (const Field& field : shape.fields) {
            if (field.isRequired && (given & 1) == 0) refuse({&path, field.name}, "is missing");
            given >>= 1;
        }
        checkAcrossFields(shape, object, path);
    }

private:
    void value(Json json, const Field& field, const Type& type, void* out, const Path& path) const {
        switch (type.kind) {
            case Kind::boolean:
                expect(json, JsonType::boolean, "true or false", path);
                *static_cast<std::uint8_t*>(out) = json.boolean() ? 1 : 0;
                break;
            case Kind::integer:
                *static_cast<std::int64_t*>(out) = readInteger(json, path);
                break;
            case Kind::number:
                *static_cast<double*>(out) = readNumber(json, path);
                break;
            case Kind::text:
                expect(json, JsonType::string, "a string", path);
                *static_cast<std::string*>(out) = json.string();
                break;
            case Kind::choice:
                *static_cast<std::uint8_t*>(out) = readChoice(json, type.choices(), path);
                break;
            case Kind::bytes:
                *static_cast<Bytes*>(out) = readBytes(json, path);
                break;
            case Kind::point:
                *static_cast<Point*>(out) = readPoint(json, path);
                break;
            case Kind::interval:
                *static_cast<Interval*>(out) = readInterval(json, path);
                break;
            case Kind::easing:
                *static_cast<Easing*>(out) = readEasing(json, path);
                break;
            case Kind::requests:
                *static_cast<std::vector<Request>*>(out) = readRequests(json, path);
                break;
            case Kind::object:
                object(json, type.shape(), out, path);
                break;
            case Kind::optional:
                optional(json, field, type, out, path);
                break;
            case Kind::list:
            case Kind::map:
                container(json, field, type, out, path);
                break;
        }
        if (strict_) checkLeaf(field, type.kind, out, path);
    }

    // An optional inside an optional is how a field tells null from absence.
    void optional(Json json, const Field& field, const Type& type, void* out, const Path& path) const {
        void* inner = type.add(out, {});
        if (json.type() == JsonType::null && type.element->kind == Kind::optional) return;
        value(json, field, *type.element, inner, path);
    }

    void container(Json json, const Field& field, const Type& type, void* out, const Path& path) const {
        const bool map = type.kind == Kind::map;
        expect(json, map ? JsonType::object : JsonType::array, map ? "an object" : "an array", path);
        if (strict_) checkCount(json.size(), field.maxItems, path);
        std::size_t index = 0;
        for (const Json each : json) {
            const Path inner{&path, map ? each.key() : std::string_view{}, index++};
            if (map) checkKey(inner.name, path);
            value(each, field, *type.element, type.add(out, inner.name), inner);
        }
    }

    bool strict_;
};

}  // namespace

void read(Json json, const Shape& shape, void* object, Keys ignored) {
    Reader{true}.object(json, shape, object, {}, ignored);
}

void readTrusted(Json json, const Shape& shape, void* object) {
    Reader{false}.object(json, shape, object, {});
}

}  // namespace cued::protocol
