#pragma once

#include "protocol/codec.hpp"

// The rules for single values, shared by reading and validating. Each throws FieldError.
namespace cued::protocol {

// Where a value is, as a chain of stack frames. It becomes text only for an error.
struct Path {
    const Path* parent = nullptr;
    std::string_view name;
    std::size_t index = 0;  // in a list, where `name` is null

    std::string text() const;
};

[[noreturn]] void refuse(const Path& path, const std::string& fault, ErrorCode code = ErrorCode::badField);

// Checks a value that holds no other values: anything but an object or a container.
void checkLeaf(const Field& field, Kind kind, const void* value, const Path& path);
void checkKey(std::string_view key, const Path& path);
void checkCount(std::size_t count, std::size_t most, const Path& path);
void checkAcrossFields(const Shape& shape, const void* object, const Path& path);

}  // namespace cued::protocol
