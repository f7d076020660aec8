#include "protocol/schema.hpp"

#include <algorithm>
#include <map>

#include "protocol/daemon_ops.hpp"
#include "protocol/design_ops.hpp"
#include "protocol/json_source.hpp"
#include "protocol/limits.hpp"
#include "protocol/replies.hpp"
#include "protocol/wire.hpp"

namespace cued::protocol {
namespace {

// The inside of a JSON object or array, growing.
class Items {
public:
    Items& add(std::string_view json) {
        text_.append(text_.empty() ? "" : ",").append(json);
        return *this;
    }
    Items& add(std::string_view key, const std::string& json) { return add(quote(key) + ':' + json); }
    std::string object() const { return '{' + text_ + '}'; }
    std::string array() const { return '[' + text_ + ']'; }

private:
    std::string text_;
};

Items typed(std::string_view type) {
    return Items{}.add("type", quote(type));
}

std::string pointerTo(std::string_view definition) {
    return Items{}.add("$ref", quote("#/definitions/" + std::string{definition})).object();
}

Items oneOfNames(std::span<const std::string_view> names) {
    Items all;
    for (const std::string_view name : names) all.add(quote(name));
    return Items{}.add("enum", all.array());
}

Items either(const Items& first, const Items& second) {
    return Items{}.add("anyOf", Items{}.add(first.object()).add(second.object()).array());
}

Items ranged(std::string_view type, const Field& field) {
    Items schema = typed(type);
    if (field.low != Field{}.low)
        schema.add(field.lowExcluded ? "exclusiveMinimum" : "minimum", numberText(field.low));
    if (field.high != Field{}.high) schema.add("maximum", numberText(field.high));
    return schema;
}

Items numbers(std::size_t least, std::size_t most) {
    return typed("array")
        .add("items", typed("number").object())
        .add("minItems", std::to_string(least))
        .add("maxItems", std::to_string(most));
}

Items limited(Items schema, std::string_view keyword, const Field& field) {
    return field.maxItems == Field{}.maxItems ? schema : schema.add(keyword, std::to_string(field.maxItems));
}

std::string ifItHas(std::string_view member, const std::string& then, const std::string& otherwise) {
    const std::string has = Items{}.add("required", '[' + quote(member) + ']').object();
    return Items{}.add("if", has).add("then", then).add("else", otherwise).object();
}

class SchemaWriter {
public:
    std::string whole() {
        define("bank", object(shapeOf<Bank>()));
        define("request", chosenBy("op", allOps(), Items{}.add("op", "true").add("id", "true")));
        define("event", chosenBy("event", eventShapes(), Items{}.add("event", "true")));
        define("reply", reply());
        Items definitions;
        for (const auto& [name, schema] : definitions_) definitions.add(name, schema);
        // A refusal has an "op" too.
        const std::string choice = ifItHas(
            "ok", pointerTo("reply"),
            ifItHas("op", pointerTo("request"), ifItHas("event", pointerTo("event"), pointerTo("bank"))));
        return Items{}
            .add("$schema", quote("http://json-schema.org/draft-07/schema#"))
            .add("title", quote("A cued bank, or one line of cued's protocol"))
            .add("allowComments", "true")
            .add("allOf", '[' + choice + ']')
            .add("definitions", definitions.object())
            .object();
    }

private:
    std::string define(const std::string& name, const Items& schema) {
        definitions_[name] = schema.object();
        return pointerTo(name);
    }

    Items chosenBy(const std::string& member, std::span<const Shape* const> shapes, const Items& envelope) {
        std::vector<std::string_view> names;
        Items cases;
        for (const Shape* shape : shapes) {
            names.push_back(shape->name);
            const Items named = Items{}.add(member, Items{}.add("const", quote(shape->name)).object());
            cases.add(
                Items{}
                    .add("if", Items{}.add("properties", named.object()).object())
                    .add("then", define(member + '.' + std::string{shape->name}, object(*shape, envelope)))
                    .object());
        }
        return typed("object")
            .add("required", '[' + quote(member) + ']')
            .add("properties", Items{}.add(member, oneOfNames(names).object()).object())
            .add("allOf", cases.array());
    }

    Items reply() {
        const auto envelope = [](const char* ok) {
            return Items{}.add("id", "true").add("ok", Items{}.add("const", ok).object());
        };
        Items forms;
        forms.add(object(shapeOf<Refusal>(), envelope("false")).object())
            .add(object({}, envelope("true")).object());
        for (const Shape* op : allOps()) {
            for (const Shape* body : repliesTo(*op)) forms.add(object(*body, envelope("true")).object());
        }
        return Items{}.add("anyOf", forms.array());
    }

    Items object(const Shape& shape, Items properties = {}) {
        Items required;
        for (const Field& field : shape.fields) {
            Items schema = value(field, *field.type);
            if (field.isNullable) schema = either(schema, typed("null"));
            if (!field.help.empty()) schema.add("description", quote(field.help));
            if (const std::string text = defaultText(shape, field); !text.empty())
                schema.add("default", text);
            properties.add(field.name, schema.object());
            if (field.isRequired) required.add(quote(field.name));
        }
        return typed("object")
            .add("properties", properties.object())
            .add("required", required.array())
            .add("additionalProperties", "false");
    }

    Items nested(const Shape& shape) {
        if (shape.name.empty()) return object(shape);
        // Draft 7 ignores whatever stands beside a $ref, and a field's description will.
        return Items{}.add("allOf", '[' + define(std::string{shape.name}, object(shape)) + ']');
    }

    Items value(const Field& field, const Type& type) {
        switch (type.kind) {
            case Kind::boolean:
                return typed("boolean");
            case Kind::integer:
                return ranged("integer", field);
            case Kind::number:
                return ranged("number", field);
            case Kind::text:
                return field.isName && !field.help.empty() ? typed("string").add("minLength", "1")
                                                           : typed("string");
            case Kind::choice:
                return oneOfNames(type.choices());
            case Kind::bytes:
                return typed("string").add("contentEncoding", quote("base64"));
            case Kind::point:
                return numbers(2, 3);
            case Kind::interval:
                return either(typed("number"), numbers(2, 2));
            case Kind::easing:
                return either(oneOfNames(namesOf<Ease>()), numbers(2, limits::easingValues));
            case Kind::object:
                return nested(type.shape());
            case Kind::requests:
                return typed("array").add("items", pointerTo("request"));
            case Kind::list:
                return limited(typed("array"), "maxItems", field)
                    .add("items", value(field, *type.element).object());
            case Kind::map:
                return limited(typed("object"), "maxProperties", field)
                    .add("additionalProperties", value(field, *type.element).object());
            case Kind::optional:
                break;
        }
        const Items inner = value(field, *type.element);
        return type.element->kind == Kind::optional ? either(inner, typed("null")) : inner;
    }

    std::map<std::string, std::string> definitions_;
};

template <class Op, class... Replies>
std::pair<const Shape*, std::vector<const Shape*>> answers() {
    return {&shapeOf<Op>(), {&shapeOf<Replies>()...}};
}

}  // namespace

std::string jsonSchema() {
    constexpr std::size_t width = 100;
    Document document;
    return spaced(document.parse(SchemaWriter{}.whole()), width);
}

std::vector<const Shape*> repliesTo(const Shape& op) {
    static const std::map<const Shape*, std::vector<const Shape*>> table{
        answers<Hello, Welcome>(),           answers<GetState, State>(),
        answers<Configure, Settings>(),      answers<IsLooping, Looping>(),
        answers<GetChannels, ChannelList>(), answers<Get, VoiceState, GroupState>(),
        answers<GetStats, Stats>(),          answers<Tweak, TweakList>(),
        answers<Why, Explanation>(),         answers<GetMeters, Meters>(),
        answers<GetCues, CueList>(),         answers<GetStatus, Status>(),
        answers<GetDevices, DeviceList>(),
    };
    const auto found = table.find(&op);
    return found == table.end() ? std::vector<const Shape*>{} : found->second;
}

std::string defaultText(const Shape& shape, const Field& field) {
    constexpr std::array plain{Kind::boolean, Kind::integer, Kind::number, Kind::choice, Kind::easing};
    std::string text;
    // Only what a client sends has help, and only that has defaults.
    if (!field.isRequired && !field.help.empty() && std::ranges::count(plain, field.type->kind) != 0)
        writeValue(text, *field.type, field.in(shape.defaults));
    return text;
}

}  // namespace cued::protocol
