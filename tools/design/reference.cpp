// The verb `schema`: the shapes as a JSON Schema, or as the manual's reference page.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/design_ops.hpp"
#include "protocol/replies.hpp"
#include "protocol/schema.hpp"
#include "protocol/wire.hpp"
#include "tools/cli/output.hpp"
#include "tools/design/verbs.hpp"

namespace cued::design {
namespace {

using protocol::Field;
using protocol::Kind;
using protocol::Shape;

// Bounds that only keep arithmetic finite would bury the ones that matter.
std::string rangeText(const Field& field) {
    constexpr double remote = 1e9;
    const std::string low = protocol::numberText(field.low);
    if (field.low <= -remote) return {};
    if (field.low == field.high) return " " + low;
    if (field.high >= remote) return (field.lowExcluded ? " > " : " ≥ ") + low;
    return (field.lowExcluded ? " > " + low + ", ≤ " : " " + low + " to ") + protocol::numberText(field.high);
}

std::string choicesText(std::span<const std::string_view> choices) {
    std::string text;
    for (const std::string_view choice : choices)
        text += fmt::format("{}`{}`", text.empty() ? "" : ", ", choice);
    return text;
}

class ReferencePage {
public:
    std::string text() {
        page_ =
            "# Reference\n\n"
            "Every op, reply, event and bank field. `cuectl schema --markdown` writes this page from the "
            "declarations\n"
            "that the daemon parses with. [The protocol](protocol.md) gives the rules, and the types that "
            "have no table.\n\n"
            "## Ops\n";
        for (const Shape* each : protocol::allOps()) op(*each);
        page_ += "\n## Events\n\n| event | when | fields |\n|---|---|---|\n";
        for (const Shape* event : protocol::eventShapes())
            page_ += fmt::format("| `{}` | {} | {} |\n", event->name, event->help, inlineFields(*event));
        page_ += "\n## Objects\n";
        // Describing one object can name further ones.
        for (std::size_t done = 0; done < objects_.size();) {
            const Shape& object = *objects_[done++];
            section(std::string{object.name} + " object", object);
        }
        return page_;
    }

private:
    void op(const Shape& shape) {
        section(shape.name, shape);
        std::string_view lead = "Replies";
        for (const Shape* reply : protocol::repliesTo(shape))
            page_ += fmt::format("\n{}: {}.\n", std::exchange(lead, "Or"), inlineFields(*reply));
    }

    void section(std::string_view title, const Shape& shape) {
        page_ += fmt::format("\n### {}\n", title);
        if (!shape.help.empty()) page_ += fmt::format("\n{}.\n", shape.help);
        if (!shape.fields.empty()) page_ += "\n| field | type | default | meaning |\n|---|---|---|---|\n";
        for (const Field& field : shape.fields) {
            page_ +=
                fmt::format("| `{}` | {} | {} | {} |\n", field.name, typeText(field, *field.type),
                            field.isRequired ? "required" : protocol::defaultText(shape, field), field.help);
        }
    }

    // Most fields of replies and events are plain values that their names describe.
    std::string inlineFields(const Shape& shape) {
        std::string text;
        for (const Field& field : shape.fields) {
            const protocol::Type& type =
                field.type->kind == Kind::optional ? *field.type->element : *field.type;
            const bool plain = type.kind <= Kind::text || type.kind == Kind::point;
            text += fmt::format("{}`{}`", text.empty() ? "" : ", ", field.name);
            if (!plain) text += " (" + typeText(field, type) + ')';
        }
        return text;
    }

    std::string objectText(const Shape& shape) {
        if (shape.name.empty()) return '{' + inlineFields(shape) + '}';
        if (std::ranges::count(objects_, &shape) == 0) objects_.push_back(&shape);
        std::string anchor{shape.name};
        for (char& letter : anchor) letter = static_cast<char>(std::tolower(letter));
        return fmt::format("[{}](#{}-object)", shape.name, anchor);
    }

    std::string typeText(const Field& field, const protocol::Type& type) {
        switch (type.kind) {
            case Kind::boolean:
                return "boolean";
            case Kind::integer:
                return "integer" + rangeText(field);
            case Kind::number:
                return "number" + rangeText(field);
            case Kind::text:
                return field.isName ? "name" : "text";
            case Kind::choice:
                return choicesText(type.choices());
            case Kind::bytes:
                return "base64";
            case Kind::point:
                return "point";
            case Kind::interval:
                return "interval";
            case Kind::easing:
                return "easing";
            case Kind::requests:
                return "list of request";
            case Kind::object:
                return objectText(type.shape());
            case Kind::list:
                return "list of " + typeText(field, *type.element);
            case Kind::map:
                return "name → " + typeText(field, *type.element);
            case Kind::optional:
                break;
        }
        return typeText(field, *type.element);
    }

    std::string page_;
    std::vector<const Shape*> objects_{&protocol::shapeOf<protocol::Bank>()};
};

cli::Exit printSchema(const cli::Arguments& arguments, cli::Session& /*session*/) {
    fmt::print("{}", arguments.isOn("markdown") ? ReferencePage{}.text() : protocol::jsonSchema() + '\n');
    return cli::Exit::done;
}

}  // namespace

cli::Verb schemaVerb() {
    return {.name = "schema",
            .help = "Print a JSON Schema for banks and the protocol",
            .example = "schema > cued.schema.json",
            .flags = {{.name = "markdown", .help = "print the manual's reference tables instead"}},
            .run = printSchema,
            .details =
                R"(Name the file in a bank's "$schema", and an editor will complete and check its fields.)"};
}

}  // namespace cued::design
