#include "tools/cli/verb.hpp"

#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

template <class Value>
std::optional<Value> parsedArgument(const Arguments& arguments, std::string_view name,
                                    Value (*parse)(std::string_view, std::string_view)) {
    const auto text = arguments.text(name);
    return text ? std::optional{parse(*text, name)} : std::nullopt;
}

}  // namespace

void Arguments::add(const std::string& name, std::string value) {
    values_[name].push_back(std::move(value));
}

std::span<const std::string> Arguments::all(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::span<const std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
    return has(name) ? std::optional{all(name).back()} : std::nullopt;
}

bool Arguments::isOn(std::string_view name) const {
    return parsedArgument(*this, name, parseBoolean).value_or(false);
}

std::optional<double> Arguments::number(std::string_view name) const {
    return parsedArgument(*this, name, parseNumber);
}

std::optional<std::int64_t> Arguments::integer(std::string_view name) const {
    return parsedArgument(*this, name, parseInteger);
}

std::optional<double> Arguments::durationMs(std::string_view name) const {
    return parsedArgument(*this, name, parseDurationMs);
}

}  // namespace cued::cli
