#include "protocol/base64.hpp"
#include "protocol/wire.hpp"

namespace cued::protocol {
namespace {

template <class T>
const T& as(const void* value) {
    return *static_cast<const T*>(value);
}

template <class T>
bool same(const void* a, const void* b) {
    return as<T>(a) == as<T>(b);
}

template <class WriteItem>
void writeItems(std::string& out, std::string_view brackets, std::size_t count, WriteItem writeItem) {
    out += brackets.front();
    for (std::size_t i = 0; i < count; ++i) {
        if (i > 0) out += ',';
        writeItem(i);
    }
    out += brackets.back();
}

void writeNumbers(std::string& out, std::span<const double> numbers) {
    writeItems(out, "[]", numbers.size(), [&](std::size_t i) { writeNumber(out, numbers[i]); });
}

void writePoint(std::string& out, const Point& point) {
    const double coordinates[] = {point.x, point.y, point.z};
    writeNumbers(out, std::span{coordinates}.first(point.dimensions));
}

void writeEasing(std::string& out, const Easing& easing) {
    if (easing.values.empty()) {
        writeString(out, nameOf(easing.ease));
    } else {
        writeNumbers(out, easing.values);
    }
}

void writeContainer(std::string& out, const Type& type, const void* value) {
    writeItems(out, type.kind == Kind::map ? "{}" : "[]", type.size(value), [&](std::size_t i) {
        if (type.kind == Kind::map) out += quote(type.key(value, i)) + ':';
        writeValue(out, *type.element, type.at(value, i));
    });
}

bool absent(const Type& type, const void* value) {
    return (type.kind == Kind::optional && type.size(value) == 0) ||
           (type.kind == Kind::point && !as<Point>(value));
}

bool worthWriting(const Shape& shape, const Field& field, const void* value) {
    if (absent(*field.type, value)) return field.isNullable;
    return shape.writesDefaults || field.isRequired || !equal(*field.type, value, field.in(shape.defaults));
}

}  // namespace

void writeValue(std::string& out, const Type& type, const void* value) {
    if (absent(type, value)) {
        out += "null";
        return;
    }
    switch (type.kind) {
        case Kind::boolean:
            out += as<std::uint8_t>(value) != 0 ? "true" : "false";
            break;
        case Kind::integer:
            out += std::to_string(as<std::int64_t>(value));
            break;
        case Kind::number:
            writeNumber(out, as<double>(value));
            break;
        case Kind::text:
            writeString(out, as<std::string>(value));
            break;
        case Kind::choice:
            writeString(out, type.choices()[as<std::uint8_t>(value)]);
            break;
        case Kind::bytes:
            out += '"';
            encodeBase64(out, as<Bytes>(value).data);
            out += '"';
            break;
        case Kind::point:
            writePoint(out, as<Point>(value));
            break;
        case Kind::interval:
            writeNumbers(out, std::array{as<Interval>(value).low, as<Interval>(value).high});
            break;
        case Kind::easing:
            writeEasing(out, as<Easing>(value));
            break;
        case Kind::object:
            writeObject(out, {type.shape(), value});
            break;
        case Kind::optional:
            writeValue(out, *type.element, type.at(value, 0));
            break;
        case Kind::list:
        case Kind::map:
            writeContainer(out, type, value);
            break;
        case Kind::requests: {
            const auto& requests = as<std::vector<Request>>(value);
            writeItems(out, "[]", requests.size(),
                       [&](std::size_t i) { writeRequest(out, requests[i].body, requests[i].id); });
        }
    }
}

bool equal(const Type& type, const void* a, const void* b) {
    switch (type.kind) {
        case Kind::boolean:
        case Kind::choice:
            return same<std::uint8_t>(a, b);
        case Kind::integer:
            return same<std::int64_t>(a, b);
        case Kind::number:
            return same<double>(a, b);
        case Kind::text:
            return same<std::string>(a, b);
        case Kind::bytes:
            return same<Bytes>(a, b);
        case Kind::point:
            return same<Point>(a, b);
        case Kind::interval:
            return same<Interval>(a, b);
        case Kind::easing:
            return same<Easing>(a, b);
        case Kind::requests:
            return a == b;
        case Kind::object:
            for (const Field& field : type.shape().fields) {
                if (!equal(*field.type, field.in(a), field.in(b))) return false;
            }
            return true;
        case Kind::optional:
        case Kind::list:
        case Kind::map:
            break;
    }
    if (type.size(a) != type.size(b)) return false;
    for (std::size_t i = 0; i < type.size(a); ++i) {
        if (type.kind == Kind::map && type.key(a, i) != type.key(b, i)) return false;
        if (!equal(*type.element, type.at(a, i), type.at(b, i))) return false;
    }
    return true;
}

void writeMembers(std::string& out, View value) {
    if (value.shape == nullptr) return;
    for (const Field& field : value.shape->fields) {
        if (!worthWriting(*value.shape, field, field.in(value.data))) continue;
        out.append(",\"").append(field.name).append("\":");
        writeValue(out, *field.type, field.in(value.data));
    }
}

void writeObject(std::string& out, View value) {
    const std::size_t start = out.size();
    writeMembers(out, value);
    if (out.size() == start) out += ',';
    out[start] = '{';
    out += '}';
}

}  // namespace cued::protocol
