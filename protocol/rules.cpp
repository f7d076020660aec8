#include "protocol/rules.hpp"

#include <cmath>

#include "protocol/limits.hpp"

namespace cued::protocol {
namespace {

void checkRange(double value, const Field& rule, const Path& path) {
    const bool tooLow = rule.lowExcluded ? value <= rule.low : value < rule.low;
    if (!std::isfinite(value)) refuse(path, "must be a finite number");
    if (!tooLow && value <= rule.high) return;
    const std::string bound = !tooLow ? "at most " + numberText(rule.high)
                                      : (rule.lowExcluded ? "above " : "at least ") + numberText(rule.low);
    refuse(path, "must be " + bound + ", not " + numberText(value));
}

void checkText(std::string_view text, bool isName, const Path& path) {
    if (text.find('\0') != std::string_view::npos) refuse(path, "must not hold a NUL character");
    if (!isName) return;
    if (text.empty()) refuse(path, "must not be empty");
    if (text.size() > limits::nameBytes) {
        refuse(path, "may be at most " + std::to_string(limits::nameBytes) + " bytes long", ErrorCode::limit);
    }
}

void checkEasing(const Easing& easing, const Path& path) {
    if (easing.ease > Ease::inOutBounce) refuse(path, "is none of its choices");
    checkCount(easing.values.size(), limits::easingValues, path);
    if (easing.values.size() == 1) refuse(path, "needs at least two values");
    for (const double value : easing.values) checkRange(value, Field{}, path);
}

void validateValue(const Field& field, const Type& type, const void* value, const Path& path);

void validateObject(const Shape& shape, const void* object, const Path& path) {
    for (const Field& field : shape.fields) {
        const Kind kind = field.type->kind;
        const void* value = field.in(object);
        const Path inner{&path, field.name};
        if (kind == Kind::point && field.isRequired && !*static_cast<const Point*>(value))
            refuse(inner, "is missing");
        if (kind != Kind::optional || field.type->size(value) != 0)
            validateValue(field, *field.type, value, inner);
    }
    checkAcrossFields(shape, object, path);
}

void validateValue(const Field& field, const Type& type, const void* value, const Path& path) {
    if (type.kind == Kind::object) {
        validateObject(type.shape(), value, path);
    } else if (type.element != nullptr) {
        if (type.kind != Kind::optional) checkCount(type.size(value), field.maxItems, path);
        for (std::size_t i = 0; i < type.size(value); ++i) {
            const Path inner{&path, type.kind == Kind::map ? type.key(value, i) : std::string_view{}, i};
            if (type.kind == Kind::map) checkKey(inner.name, path);
            validateValue(field, *type.element, type.at(value, i),
                          type.kind == Kind::optional ? path : inner);
        }
    } else {
        checkLeaf(field, type.kind, value, path);
        // JSON cannot get these two wrong, but a struct can.
        if (type.kind == Kind::text && !isUtf8(*static_cast<const std::string*>(value)))
            refuse(path, "must be UTF-8");
        if (type.kind == Kind::choice && *static_cast<const std::uint8_t*>(value) >= type.choices().size()) {
            refuse(path, "is none of its choices");
        }
    }
}

}  // namespace

std::string Path::text() const {
    if (parent == nullptr) return {};
    const std::string before = parent->text();
    if (name.data() == nullptr) return before + '[' + std::to_string(index) + ']';
    return before + (before.empty() ? "" : ".") + std::string{name.substr(0, limits::nameBytes)};
}

void refuse(const Path& path, const std::string& fault, ErrorCode code) {
    const std::string where = path.text();
    throw FieldError{code, path.parent == nullptr ? fault : "field " + quote(where) + ' ' + fault, where};
}

void checkLeaf(const Field& field, Kind kind, const void* value, const Path& path) {
    static const Field coordinate = Field{}.range(-limits::coordinate, limits::coordinate);
    if (kind == Kind::number) {
        checkRange(*static_cast<const double*>(value), field, path);
    } else if (kind == Kind::integer) {
        checkRange(static_cast<double>(*static_cast<const std::int64_t*>(value)), field, path);
    } else if (kind == Kind::text) {
        checkText(*static_cast<const std::string*>(value), field.isName, path);
    } else if (kind == Kind::point) {
        const auto& point = *static_cast<const Point*>(value);
        for (const double each : {point.x, point.y, point.z}) checkRange(each, coordinate, path);
    } else if (kind == Kind::interval) {
        const auto& interval = *static_cast<const Interval*>(value);
        for (const double each : {interval.low, interval.high}) checkRange(each, coordinate, path);
        if (interval.low > interval.high) refuse(path, "must be [low, high], in that order");
    } else if (kind == Kind::easing) {
        checkEasing(*static_cast<const Easing*>(value), path);
    }
}

void checkKey(std::string_view key, const Path& path) {
    if (key.empty()) refuse(path, "must not have an empty name in it");
    checkText(key, true, path);
}

void checkCount(std::size_t count, std::size_t most, const Path& path) {
    if (count > most) {
        refuse(path, "may have at most " + std::to_string(most) + " entries, not " + std::to_string(count),
               ErrorCode::limit);
    }
}

void checkAcrossFields(const Shape& shape, const void* object, const Path& path) {
    for (const Shape::Check& check : shape.checks) {
        const std::string fault = check.fault(static_cast<const std::byte*>(object) + check.offset);
        if (!fault.empty()) refuse(path, path.parent == nullptr ? fault : "is wrong: " + fault);
    }
}

void validate(View value) {
    validateObject(*value.shape, value.data, {});
}

}  // namespace cued::protocol
