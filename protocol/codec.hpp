#pragma once

#include "protocol/json.hpp"
#include "protocol/shape.hpp"

// Structs to and from JSON, by their shapes.
namespace cued::protocol {

// A refusal that knows its field: "spec.freq", "rows[2][0]", or empty for the message as a whole.
class FieldError : public Error {
public:
    FieldError(ErrorCode errorCode, const std::string& message, std::string path)
        : Error{errorCode, message}, path_{std::move(path)} {}
    const std::string& path() const { return path_; }

private:
    std::string path_;
};

using Keys = std::span<const std::string_view>;

// Fills a default `object`, and checks every rule. Members named in `ignored` are someone else's.
// Throws FieldError.
void read(Json json, const Shape& shape, void* object, Keys ignored = {});
// For what a daemon sent, which may be a newer one: unknown members and ranges are let through.
void readTrusted(Json json, const Shape& shape, void* object);
// Holds a struct to the rules that read() holds its JSON to. Throws FieldError.
void validate(View value);

template <class T>
T read(Json json, Keys ignored = {}) {
    T value{};
    read(json, shapeOf<T>(), &value, ignored);
    return value;
}

template <class T>
T readTrusted(Json json) {
    T value{};
    readTrusted(json, shapeOf<T>(), &value);
    return value;
}

// Appends `,"name":value` for each field that has something to say.
void writeMembers(std::string& out, View value);
void writeObject(std::string& out, View value);
void writeValue(std::string& out, const Type& type, const void* value);
bool equal(const Type& type, const void* a, const void* b);

}  // namespace cued::protocol
