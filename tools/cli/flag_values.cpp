#include "tools/cli/flag_values.hpp"

#include <fmt/core.h>

#include "protocol/json.hpp"
#include "tools/cli/values.hpp"
#include "tools/cli/verb.hpp"

namespace cued::cli {
namespace {

using protocol::Kind;
using protocol::Type;

bool isTime(const protocol::Field& field) {
    return field.name.ends_with("Ms");
}

bool isOnlyJson(const Type& type) {
    if (type.kind == Kind::object || type.kind == Kind::requests) return true;
    return type.element != nullptr && isOnlyJson(*type.element);
}

std::string placeholderOfType(const Type& type) {
    switch (type.kind) {
        case Kind::boolean:
            return "true|false";
        case Kind::integer:
        case Kind::number:
            return "N";
        case Kind::bytes:
            return "BASE64";
        case Kind::point:
            return "X,Y,Z";
        case Kind::interval:
            return "LOW[,HIGH]";
        case Kind::easing:
            return "CURVE";
        case Kind::list:
            return placeholderOfType(*type.element) + (type.element->kind == Kind::list ? "" : ",...");
        case Kind::map:
            return "KEY=" + placeholderOfType(*type.element);
        default:
            return "NAME";
    }
}

class FlagSpelling {
public:
    FlagSpelling(const protocol::Field& field, std::string_view flag) : field_{field}, flag_{flag} {}

    std::string value(const Type& type, std::span<const std::string> typed) const {
        const std::string& last = typed.back();
        const bool takesNull = field_.isNullable || (field_.type->element != nullptr &&
                                                     field_.type->element->kind == Kind::optional);
        if (takesNull && (last == "null" || last == "none")) return "null";
        const bool looksJson = type.element != nullptr && (last.starts_with('[') || last.starts_with('{'));
        if (looksJson || isOnlyJson(type)) return checkedJson(typed);
        if (type.element == nullptr) return item(type, last);
        std::vector<std::string> parts;
        for (const std::string& each : typed) {
            if (type.kind == Kind::map) {
                parts.push_back(entry(*type.element, each));
            } else {
                parts.push_back(type.element->kind == Kind::list ? item(*type.element, each)
                                                                 : items(*type.element, each));
            }
        }
        return type.kind == Kind::map ? '{' + joined(parts, ",") + '}' : '[' + joined(parts, ",") + ']';
    }

private:
    std::string item(const Type& type, std::string_view text) const {
        const bool several = text.find(',') != std::string_view::npos;
        switch (type.kind) {
            case Kind::boolean:
                return parseBoolean(text, flag_) ? "true" : "false";
            case Kind::integer:
                return std::to_string(parseInteger(text, flag_));
            case Kind::number:
                return protocol::numberText(isTime(field_) ? parseDurationMs(text, flag_)
                                                           : parseNumber(text, flag_));
            case Kind::point:
                return numbers(text);
            case Kind::interval:
                return several ? numbers(text) : item(protocol::typeOf<double>, text);
            case Kind::easing:
                return several ? numbers(text) : string(text);
            case Kind::list:
                return '[' + items(*type.element, text) + ']';
            default:
                return string(text);
        }
    }

    std::string items(const Type& element, std::string_view text) const {
        std::vector<std::string> each;
        for (const std::string_view piece : split(text, ',')) each.push_back(item(element, piece));
        return joined(each, ",");
    }

    std::string numbers(std::string_view text) const {
        if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
        return '[' + items(protocol::typeOf<double>, text) + ']';
    }

    std::string entry(const Type& element, std::string_view text) const {
        const std::size_t equals = text.find('=');
        if (equals == std::string_view::npos) refuseValue(text, flag_, placeholderFor(field_));
        return string(text.substr(0, equals)) + ':' + item(element, text.substr(equals + 1));
    }

    std::string string(std::string_view text) const {
        if (!protocol::isUtf8(text)) refuseValue(text, flag_, "text in UTF-8");
        return protocol::quote(text);
    }

    std::string checkedJson(std::span<const std::string> typed) const {
        if (typed.size() > 1)
            throw Failure{Exit::usage, fmt::format("--{} can be given only once as JSON", flag_)};
        try {
            std::string json;
            protocol::writeJson(json, protocol::Document{}.parse(typed.front()));
            return json;
        } catch (const Error& error) {
            throw Failure{Exit::usage, fmt::format("--{} needs JSON: {}", flag_, error.what())};
        }
    }

    const protocol::Field& field_;
    std::string_view flag_;
};

}  // namespace

const Type& bareType(const Type& type) {
    return type.kind == Kind::optional ? bareType(*type.element) : type;
}

std::string placeholderFor(const protocol::Field& field) {
    const Type& type = bareType(*field.type);
    if (type.kind == Kind::boolean) return {};
    if (isOnlyJson(type)) return "JSON";
    if (type.kind == Kind::text && !field.isName) return "PATH";
    return isTime(field) ? "TIME" : placeholderOfType(type);
}

std::string flagJson(const protocol::Field& field, std::string_view flag,
                     std::span<const std::string> typed) {
    return FlagSpelling{field, flag}.value(bareType(*field.type), typed);
}

}  // namespace cued::cli
