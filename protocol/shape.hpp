#pragma once

#include <cued/error.hpp>
#include <cued/world.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string_view>

// A Shape declares one message's fields, ranges and defaults. Reading, writing, validation, the command
// line's flags and the JSON Schema all walk it.
namespace cued::protocol {

struct Shape;

// Each is specialised once, beside its kin.
template <class T>
const Shape& shapeOf();
template <class Enum>
std::span<const std::string_view> namesOf();

template <class Enum>
std::string_view nameOf(Enum value) {
    return namesOf<Enum>()[static_cast<std::size_t>(value)];
}

// Base64 on the wire.
struct Bytes {
    std::string data;
    bool operator==(const Bytes&) const = default;
};

// A boolean that a std::vector can hold.
using Flag = std::uint8_t;

enum class Kind : std::uint8_t {
    boolean,   // bool or Flag
    integer,   // std::int64_t
    number,    // double
    text,      // std::string
    choice,    // a one-byte enum
    bytes,     // Bytes
    point,     // Point
    interval,  // Interval
    easing,    // Easing
    object,    // a struct with a Shape
    optional,  // std::optional
    list,      // std::vector
    map,       // Named
    requests,  // std::vector<Request>
};

struct Type {
    Kind kind;
    std::span<const std::string_view> (*choices)() = nullptr;
    const Shape& (*shape)() = nullptr;

    // An optional, a list or a map.
    const Type* element = nullptr;
    std::size_t (*size)(const void* container) = nullptr;
    const void* (*at)(const void* container, std::size_t index) = nullptr;
    std::string_view (*key)(const void* map, std::size_t index) = nullptr;
    void* (*add)(void* container, std::string_view key) = nullptr;
};

template <class T>
constexpr Type describe(const T* /*tag*/) {
    if constexpr (std::same_as<T, bool> || std::same_as<T, Flag>)
        return {Kind::boolean};
    else if constexpr (std::same_as<T, std::int64_t>)
        return {Kind::integer};
    else if constexpr (std::same_as<T, double>)
        return {Kind::number};
    else if constexpr (std::same_as<T, std::string>)
        return {Kind::text};
    else if constexpr (std::same_as<T, Bytes>)
        return {Kind::bytes};
    else if constexpr (std::same_as<T, Point>)
        return {Kind::point};
    else if constexpr (std::same_as<T, Interval>)
        return {Kind::interval};
    else if constexpr (std::same_as<T, Easing>)
        return {Kind::easing};
    else if constexpr (std::is_enum_v<T> && sizeof(T) == 1)
        return {.kind = Kind::choice, .choices = namesOf<T>};
    else
        return {.kind = Kind::object, .shape = shapeOf<T>};
}

struct Request;
constexpr Type describe(const std::vector<Request>* /*tag*/) {
    return {Kind::requests};
}

template <class T>
constexpr Type describe(const std::optional<T>* tag);
template <class T>
constexpr Type describe(const std::vector<T>* tag);
template <class T>
constexpr Type describe(const Named<T>* tag);

template <class T>
inline constexpr Type typeOf = describe(static_cast<const T*>(nullptr));

template <class T>
constexpr Type describe(const std::optional<T>* /*tag*/) {
    using Box = std::optional<T>;
    return {.kind = Kind::optional,
            .element = &typeOf<T>,
            .size = [](const void* box) -> std::size_t { return static_cast<const Box*>(box)->has_value(); },
            .at = [](const void* box, std::size_t) -> const void* { return &**static_cast<const Box*>(box); },
            .add = [](void* box, std::string_view) -> void* { return &static_cast<Box*>(box)->emplace(); }};
}

template <class T>
constexpr Type describe(const std::vector<T>* /*tag*/) {
    using List = std::vector<T>;
    return {.kind = Kind::list,
            .element = &typeOf<T>,
            .size = [](const void* list) { return static_cast<const List*>(list)->size(); },
            .at = [](const void* list, std::size_t i) -> const void* {
                return &(*static_cast<const List*>(list))[i];
            },
            .add = [](void* list, std::string_view) -> void* {
                return &static_cast<List*>(list)->emplace_back();
            }};
}

template <class T>
constexpr Type describe(const Named<T>* /*tag*/) {
    using Map = Named<T>;
    return {.kind = Kind::map,
            .element = &typeOf<T>,
            .size = [](const void* map) { return static_cast<const Map*>(map)->size(); },
            .at = [](const void* map, std::size_t i) -> const void* {
                return &(*static_cast<const Map*>(map))[i].second;
            },
            .key = [](const void* map, std::size_t i) -> std::string_view {
                return (*static_cast<const Map*>(map))[i].first;
            },
            .add = [](void* map, std::string_view key) -> void* {
                return &static_cast<Map*>(map)->emplace_back(key, T{}).second;
            }};
}

// One member of a struct. Its range holds for every number inside it, and likewise its rule for text.
struct Field {
    std::string_view name;
    std::string_view help;
    const Type* type = nullptr;
    std::size_t offset = 0;

    double low = -std::numeric_limits<double>::max();
    double high = std::numeric_limits<double>::max();
    bool lowExcluded = false;
    bool isRequired = false;
    bool isNullable = false;
    bool isName = true;
    bool isInlined = false;
    std::size_t maxItems = std::numeric_limits<std::size_t>::max();

    Field range(double least, double most) const;
    Field positive(double most = std::numeric_limits<double>::max()) const;
    Field unit() const { return range(0, 1); }
    Field duration() const;
    Field id() const;
    // Must be given, and is written even at its default.
    Field required() const;
    // Absence is written as null.
    Field nullable() const;
    // Any text, where a name would have to be short and not empty.
    Field freeText() const;
    Field atMost(std::size_t items) const;

    const void* in(const void* object) const { return static_cast<const std::byte*>(object) + offset; }
    void* in(void* object) const { return static_cast<std::byte*>(object) + offset; }
};

template <class T>
const T& defaultOf() {
    static const T value{};
    return value;
}

template <class T, class Member>
Field field(std::string_view name, Member T::* member, std::string_view help = {}) {
    const T& object = defaultOf<T>();
    const auto offset =
        reinterpret_cast<const std::byte*>(&(object.*member)) - reinterpret_cast<const std::byte*>(&object);
    return {.name = name, .help = help, .type = &typeOf<Member>, .offset = static_cast<std::size_t>(offset)};
}

// A struct whose fields sit among its holder's on the wire.
template <class T, class Member>
Field inlined(Member T::* member) {
    Field result = field({}, member);
    result.isInlined = true;
    return result;
}

struct Shape {
    // A rule across fields. Returns the fault, or nothing.
    struct Check {
        std::string (*fault)(const void* object);
        std::size_t offset;
    };

    std::string_view name;
    std::string_view help;
    std::vector<Field> fields;
    std::vector<Check> checks;
    const void* defaults = nullptr;
    std::shared_ptr<void> (*make)() = nullptr;
    bool writesDefaults = false;

    const Field* find(std::string_view fieldName) const;

    Shape with(std::initializer_list<Field> declared) &&;
    Shape without(std::string_view fieldName) &&;
    // For replies and events, where a reader should not have to know the defaults.
    Shape inFull() &&;

    template <class T, std::string (*fault)(const T&)>
    Shape checked() && {
        checks.push_back({[](const void* object) { return fault(*static_cast<const T*>(object)); }, 0});
        return std::move(*this);
    }
};

template <class T>
Shape declare(std::string_view name, std::string_view help, std::initializer_list<Field> fields = {}) {
    const auto make = []() -> std::shared_ptr<void> { return std::make_shared<T>(); };
    return Shape{.name = name, .help = help, .defaults = &defaultOf<T>(), .make = make}.with(fields);
}

template <class... T>
std::array<const Shape*, sizeof...(T)> shapesOf() {
    return {&shapeOf<T>()...};
}

// Any struct that has a Shape, borrowed.
struct View {
    View() = default;
    View(const Shape& itsShape, const void* itsData) : shape{&itsShape}, data{itsData} {}
    template <class T>
    static View of(const T& value) {
        return {shapeOf<T>(), &value};
    }

    template <class T>
    const T* as() const {
        return shape == &shapeOf<T>() ? static_cast<const T*>(data) : nullptr;
    }

    const Shape* shape = nullptr;
    const void* data = nullptr;
};

// Any struct that has a Shape, owned, and cheap to copy.
class Message : public View {
public:
    Message() = default;
    Message(const Shape& itsShape, std::shared_ptr<const void> value)
        : View{itsShape, value.get()}, owned_{std::move(value)} {}
    template <class T>
    static Message of(T value) {
        return {shapeOf<T>(), std::make_shared<const T>(std::move(value))};
    }

private:
    std::shared_ptr<const void> owned_;
};

struct Request {
    Message body;
    std::string id;  // as JSON, to be echoed; empty for none
};

}  // namespace cued::protocol

// Defines shapeOf<Type>() as the expression that follows, built on first use.
#define CUED_SHAPE(Type, ...)                   \
    template <>                                 \
    const Shape& shapeOf<Type>() {              \
        using T = Type;                         \
        static const Shape shape = __VA_ARGS__; \
        return shape;                           \
    }

// Defines namesOf<Enum>() as the names that follow, in the enumerators' order.
#define CUED_NAMES(Enum, ...)                                      \
    template <>                                                    \
    std::span<const std::string_view> namesOf<Enum>() {            \
        static constexpr std::string_view names[] = {__VA_ARGS__}; \
        return names;                                              \
    }
