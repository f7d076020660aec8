#include "protocol/json.hpp"

#include <cued/error.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "protocol/limits.hpp"

namespace cued::protocol {

namespace {

// A number too large for a double, at which the parser gives up.
struct HugeNumber {
    std::size_t start;
    std::string digits;
    std::size_t node;
};
struct Overflow : HugeNumber, std::exception {
    explicit Overflow(HugeNumber number) : HugeNumber{std::move(number)} {}
};

}  // namespace

// nlohmann's SAX interface sets these names.
class Document::Builder {
public:
    explicit Builder(Document& document) : document_{document} {
        document_.nodes_.clear();
        document_.strings_.clear();
    }

    // Closes whatever a fault left open, so that the part before it can still be read.
    void finish() {
        while (depth_ > 0) close();
        if (document_.nodes_.empty()) null();
    }

    void makeInfinite(const HugeNumber& huge) {
        Node& node = document_.nodes_.at(huge.node);
        node.number = std::numeric_limits<double>::infinity();
        node.string = keep(huge.digits);
    }

    bool null() { return add(JsonType::null); }
    bool boolean(bool value) { return add(JsonType::boolean, value ? 1 : 0); }
    bool number_integer(std::int64_t value) { return addInteger(value); }
    bool number_unsigned(std::uint64_t value) { return addInteger(value); }
    bool number_float(double value, const std::string& /*text*/) { return add(JsonType::number, value); }
    bool string(std::string& value) { return add(JsonType::string, 0, keep(value)); }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(JsonType::object); }
    bool start_array(std::size_t /*size*/) { return open(JsonType::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }
    bool key(std::string& name) {
        key_ = keep(name);
        return true;
    }

    bool parse_error(std::size_t end, const std::string& token, const nlohmann::json::exception& fault) {
        constexpr int numberOverflow = 406;
        if (fault.id == numberOverflow)
            throw Overflow{HugeNumber{end - token.size(), token, document_.nodes_.size()}};
        // Between the library's own tag and its echo of the input, which can be a megabyte long.
        std::string_view cause = fault.what();
        cause.remove_prefix(cause.find("] ") + 2);
        throw Error{ErrorCode::badJson, std::string{cause.substr(0, cause.find("; last read"))}};
    }

private:
    Text keep(std::string_view value) {
        const Text kept{static_cast<std::uint32_t>(document_.strings_.size()),
                        static_cast<std::uint32_t>(value.size())};
        document_.strings_ += value;
        return kept;
    }

    bool add(JsonType type, double number = 0, Text text = {0, 0}) {
        auto& nodes = document_.nodes_;
        if (depth_ > 0) ++nodes[open_[depth_ - 1]].children;
        nodes.push_back(
            {number, std::exchange(key_, {}), text, static_cast<std::uint32_t>(nodes.size() + 1), 0, type});
        return true;
    }

    // One that a double cannot hold keeps its digits too, so that an id is echoed exactly.
    template <class Integer>
    bool addInteger(Integer value) {
        const auto number = static_cast<double>(value);
        return add(JsonType::number, number,
                   std::abs(number) < 0x1p53 ? Text{} : keep(std::to_string(value)));
    }

    bool open(JsonType type) {
        if (depth_ == open_.size()) {
            throw Error{ErrorCode::limit,
                        "JSON may nest at most " + std::to_string(limits::nesting) + " deep"};
        }
        add(type);
        open_[depth_++] = static_cast<std::uint32_t>(document_.nodes_.size() - 1);
        return true;
    }

    bool close() {
        document_.nodes_[open_[--depth_]].next = static_cast<std::uint32_t>(document_.nodes_.size());
        return true;
    }

    Document& document_;
    std::array<std::uint32_t, limits::nesting> open_;
    std::size_t depth_ = 0;
    Text key_;
};

// A huge number spoils only the field that holds it, so each is blanked out and the text parsed again.
Json Document::parse(std::string_view text, Comments comments) {
    constexpr std::size_t mostHugeNumbers = 8;
    std::vector<HugeNumber> hugeNumbers;
    std::string blanked;
    for (;;) {
        Builder builder{*this};
        try {
            if (text.size() > std::numeric_limits<std::uint32_t>::max())
                throw Error{ErrorCode::limit, "the JSON is too long"};
            // The parser would take a NUL for the end of the text, and accept whatever came before it.
            if (text.find('\0') != std::string_view::npos)
                throw Error{ErrorCode::badJson, "JSON cannot hold a NUL byte"};
            nlohmann::json::sax_parse(text.begin(), text.end(), &builder,
                                      nlohmann::json::input_format_t::json, true,
                                      comments == Comments::allowed);
            for (const HugeNumber& huge : hugeNumbers) builder.makeInfinite(huge);
            return root();
        } catch (const Overflow& huge) {
            builder.finish();
            if (hugeNumbers.size() == mostHugeNumbers)
                throw Error{ErrorCode::badField,
                            "many numbers are too large to be finite, such as " + huge.digits.substr(0, 32)};
            hugeNumbers.push_back(static_cast<const HugeNumber&>(huge));
            blanked = std::string{text}.replace(huge.start, huge.digits.size(),
                                                std::string(huge.digits.size() - 1, ' ') + '0');
            text = blanked;
        } catch (const Error&) {
            builder.finish();
            throw;
        }
    }
}

std::optional<Json> Json::find(std::string_view name) const {
    std::optional<Json> found;
    if (type() != JsonType::object) return found;
    for (const Json member : *this) {
        if (member.key() == name) found = member;
    }
    return found;
}

namespace {

bool needsNoEscape(std::string_view text) {
    return std::ranges::all_of(text,
                               [](unsigned char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; });
}

std::string dump(std::string_view text, nlohmann::json::error_handler_t onBadBytes) {
    return nlohmann::json(text).dump(-1, ' ', false, onBadBytes);
}

}  // namespace

void writeString(std::string& out, std::string_view text) {
    if (needsNoEscape(text)) {
        out.append(1, '"').append(text).push_back('"');
    } else {
        out += dump(text, nlohmann::json::error_handler_t::replace);
    }
}

void writeNumber(std::string& out, double number) {
    std::array<char, 32> digits;
    const bool whole = std::abs(number) < 0x1p53 && number == std::trunc(number);
    const auto written = whole
                             ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(number))
                             : std::to_chars(digits.begin(), digits.end(), number);
    out.append(digits.data(), written.ptr);
}

void writeJson(std::string& out, Json value) {
    switch (value.type()) {
        case JsonType::null:
            out += "null";
            return;
        case JsonType::boolean:
            out += value.boolean() ? "true" : "false";
            return;
        case JsonType::number:
            out += value.string().empty() ? numberText(value.number()) : value.string();
            return;
        case JsonType::string:
            writeString(out, value.string());
            return;
        case JsonType::array:
        case JsonType::object:
            break;
    }
    const bool object = value.type() == JsonType::object;
    out += object ? '{' : '[';
    for (const Json child : value) {
        if (child != value.begin()) out += ',';
        if (object) out += quote(child.key()) + ':';
        writeJson(out, child);
    }
    out += object ? '}' : ']';
}

std::string quote(std::string_view text) {
    std::string out;
    writeString(out, text);
    return out;
}

std::string numberText(double number) {
    std::string out;
    writeNumber(out, number);
    return out;
}

bool isUtf8(std::string_view text) {
    using nlohmann::detail::error_handler_t;
    return needsNoEscape(text) || dump(text, error_handler_t::replace) == dump(text, error_handler_t::ignore);
}

}  // namespace cued::protocol
