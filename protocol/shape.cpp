#include "protocol/shape.hpp"

#include <algorithm>

#include "protocol/limits.hpp"

namespace cued::protocol {
namespace {

template <class Value>
Field changed(Field field, Value Field::* rule, Value value) {
    field.*rule = value;
    return field;
}

}  // namespace

Field Field::range(double least, double most) const {
    return changed(changed(*this, &Field::low, least), &Field::high, most);
}

Field Field::positive(double most) const {
    return changed(range(0, most), &Field::lowExcluded, true);
}

Field Field::duration() const {
    return range(0, limits::durationMs);
}

Field Field::id() const {
    constexpr double largestExactInteger = 9007199254740991;
    return range(1, largestExactInteger);
}

Field Field::required() const {
    return changed(*this, &Field::isRequired, true);
}

Field Field::nullable() const {
    return changed(*this, &Field::isNullable, true);
}

Field Field::freeText() const {
    return changed(*this, &Field::isName, false);
}

Field Field::atMost(std::size_t items) const {
    return changed(*this, &Field::maxItems, items);
}

const Field* Shape::find(std::string_view fieldName) const {
    const auto found = std::ranges::find(fields, fieldName, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

Shape Shape::with(std::initializer_list<Field> declared) && {
    for (const Field& outer : declared) {
        if (!outer.isInlined) {
            fields.push_back(outer);
            continue;
        }
        const Shape& part = outer.type->shape();
        for (const Field& inner : part.fields) {
            fields.push_back(changed(inner, &Field::offset, outer.offset + inner.offset));
        }
        for (const Check& check : part.checks) checks.push_back({check.fault, outer.offset + check.offset});
    }
    return std::move(*this);
}

Shape Shape::without(std::string_view fieldName) && {
    std::erase_if(fields, [&](const Field& each) { return each.name == fieldName; });
    return std::move(*this);
}

Shape Shape::inFull() && {
    writesDefaults = true;
    return std::move(*this);
}

}  // namespace cued::protocol
