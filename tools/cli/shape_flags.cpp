#include "tools/cli/shape_flags.hpp"

#include <algorithm>

#include "protocol/codec.hpp"
#include "tools/cli/flag_values.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

using protocol::Field;
using protocol::Kind;
using protocol::Shape;

// A field with its flag or, for an object that is flattened, with its own fields.
struct FieldFlag {
    const Field* field;
    std::string path;  // as a refusal names it
    std::string flag;
    const void* preset;
    std::vector<FieldFlag> inner;
};

class FlagNamer {
public:
    std::vector<FieldFlag> name(const Shape& shape, const FieldNames& except,
                                const FieldFlag* holder = nullptr) {
        std::vector<FieldFlag> flags;
        for (const Field& field : shape.fields) {
            if (std::ranges::find(except, field.name) != except.end()) continue;
            const std::string path = (holder != nullptr ? holder->path + '.' : "") + std::string{field.name};
            flags.push_back({&field, path, claim(field, holder), field.in(shape.defaults)});
        }
        for (FieldFlag& each : flags) {
            const protocol::Type& type = bareType(*each.field->type);
            // A bank is a whole document, so it is given as one.
            if (type.kind == Kind::object && each.field->name != "bank")
                each.inner = name(type.shape(), {}, &each);
        }
        return flags;
    }

private:
    std::string claim(const Field& field, const FieldFlag* holder) {
        std::string flag = kebabCase(field.name);
        if (holder != nullptr) {
            const bool taken = std::ranges::find(taken_, flag) != taken_.end();
            if (taken || holder->flag == "from" || holder->flag == "reverb") flag = holder->flag + '-' + flag;
        }
        return taken_.emplace_back(std::move(flag));
    }

    std::vector<std::string> taken_;
};

void collectLeaves(const std::vector<FieldFlag>& flags, std::vector<const FieldFlag*>& leaves) {
    for (const FieldFlag& each : flags) {
        if (each.inner.empty()) leaves.push_back(&each);
        collectLeaves(each.inner, leaves);
    }
}

std::vector<const FieldFlag*> leavesOf(const std::vector<FieldFlag>& flags) {
    std::vector<const FieldFlag*> leaves;
    collectLeaves(flags, leaves);
    return leaves;
}

Offer offerFor(std::string_view fieldName) {
    if (fieldName == "cue" || fieldName == "oneOf" || fieldName == "alignTo") return Offer::cue;
    if (fieldName == "channel") return Offer::channel;
    if (fieldName == "output") return Offer::device;
    if (fieldName == "path") return Offer::file;
    return fieldName == "root" || fieldName == "assetRoot" ? Offer::folder : Offer::nothing;
}

// The default, where it is worth showing.
std::string presetText(const FieldFlag& leaf) {
    const protocol::Type& type = *leaf.field->type;
    if (leaf.field->isRequired ||
        (type.kind != Kind::number && type.kind != Kind::integer && type.kind != Kind::choice))
        return {};
    std::string json;
    protocol::writeValue(json, type, leaf.preset);
    std::erase(json, '"');
    return json == "0" ? "" : " (" + json + ')';
}

Parameter parameterFor(const FieldFlag& leaf) {
    const Field& field = *leaf.field;
    const protocol::Type& type = bareType(*field.type);
    Parameter parameter{.name = leaf.flag,
                        .value = placeholderFor(field),
                        .help = std::string{field.help} + presetText(leaf),
                        .offer = offerFor(field.name),
                        .required = field.isRequired,
                        .repeats = type.element != nullptr};
    if (type.kind == Kind::choice || type.kind == Kind::easing) {
        const auto names = type.kind == Kind::choice ? type.choices() : protocol::namesOf<Ease>();
        parameter.choices.assign(names.begin(), names.end());
    }
    return parameter;
}

std::string objectJson(const std::vector<FieldFlag>& flags, const Arguments& arguments) {
    std::vector<std::string> members;
    for (const FieldFlag& each : flags) {
        const std::string key = protocol::quote(each.field->name) + ':';
        if (!each.inner.empty()) {
            const std::string object = objectJson(each.inner, arguments);
            if (object != "{}" || each.field->isRequired) members.push_back(key + object);
        } else if (arguments.has(each.flag)) {
            members.push_back(key + flagJson(*each.field, each.flag, arguments.all(each.flag)));
        }
    }
    return '{' + joined(members, ",") + '}';
}

void replaceAll(std::string& text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

// The protocol's refusal, with flags where it names fields.
std::string inFlagWords(const protocol::FieldError& error, const std::vector<FieldFlag>& flags) {
    std::string message = error.what();
    const auto leaves = leavesOf(flags);
    const auto exact = std::ranges::find(leaves, error.path(), &FieldFlag::path);
    if (exact != leaves.end()) {
        replaceAll(message, "field " + protocol::quote(error.path()), "--" + (*exact)->flag);
        return message;
    }
    replaceAll(message, "field " + protocol::quote(error.path()) + " is wrong: ", "");
    for (const FieldFlag* leaf : leaves) {
        const std::string name = protocol::quote(leaf->field->name);
        if (leaf->path != (error.path().empty() ? "" : error.path() + '.') + std::string{leaf->field->name})
            continue;
        replaceAll(message, "field " + name, "--" + leaf->flag);
        replaceAll(message, name, "--" + leaf->flag);
    }
    return message;
}

// A well-formed number outside its range is refused as the daemon would refuse it. The rest is bad usage.
bool isOutOfRange(const protocol::FieldError& error, const std::vector<FieldFlag>& flags,
                  const Arguments& arguments) {
    return std::ranges::any_of(leavesOf(flags), [&](const FieldFlag* leaf) {
        const Kind kind = bareType(*leaf->field->type).kind;
        return leaf->path == error.path() && arguments.has(leaf->flag) &&
               (kind == Kind::number || kind == Kind::integer);
    });
}

}  // namespace

std::vector<Parameter> flagsOf(const Shape& shape, const FieldNames& except) {
    const auto flags = FlagNamer{}.name(shape, except);
    std::vector<Parameter> parameters;
    for (const FieldFlag* leaf : leavesOf(flags)) parameters.push_back(parameterFor(*leaf));
    return parameters;
}

protocol::Message readFlags(const Shape& shape, const Arguments& arguments, const FieldNames& except) {
    const auto flags = FlagNamer{}.name(shape, except);
    std::shared_ptr<void> message = shape.make();
    protocol::Document document;
    try {
        protocol::read(document.parse(objectJson(flags, arguments)), shape, message.get());
    } catch (const protocol::FieldError& error) {
        if (isOutOfRange(error, flags, arguments)) throw Error{error.code(), inFlagWords(error, flags)};
        throw Failure{Exit::usage, inFlagWords(error, flags)};
    }
    return {shape, std::move(message)};
}

}  // namespace cued::cli
