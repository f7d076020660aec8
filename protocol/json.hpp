#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cued::protocol {

enum class JsonType : std::uint8_t { null, boolean, number, string, array, object };

class Document;

// One value in a Document, valid until the document next parses.
class Json {
public:
    JsonType type() const;
    bool boolean() const { return number() != 0; }
    double number() const;
    std::string_view string() const;
    // The name that this value has in its object.
    std::string_view key() const;
    // The number of elements or members.
    std::size_t size() const;
    // The last member of that name, if this is an object that has one.
    std::optional<Json> find(std::string_view name) const;

    // An array or an object is a range of its children, and a Json is its own iterator.
    Json begin() const { return {*document_, index_ + 1}; }
    Json end() const;
    Json operator*() const { return *this; }
    Json& operator++() { return *this = end(); }
    bool operator==(const Json&) const = default;

private:
    friend class Document;
    Json(const Document& document, std::uint32_t index) : document_{&document}, index_{index} {}

    const Document* document_;
    std::uint32_t index_;
};

// Parses JSON into a flat array that it reuses, so that no value takes an allocation of its own.
class Document {
public:
    enum class Comments : bool { refused, allowed };

    // Throws Error: badJson; limit, for length or nesting; badField, for many numbers too large to hold.
    // A few such are read as infinite.
    // After a throw, root() holds what came before the fault.
    Json parse(std::string_view text, Comments comments = Comments::refused);
    Json root() const { return {*this, 0}; }

private:
    friend class Json;
    class Builder;

    struct Text {
        std::uint32_t start = 0;
        std::uint32_t size = 0;
    };
    struct Node {
        double number = 0;
        Text key;
        Text string;
        std::uint32_t next = 0;  // the first node after this one's children
        std::uint32_t children = 0;
        JsonType type = JsonType::null;
    };

    std::string_view text(Text part) const { return {strings_.data() + part.start, part.size}; }

    std::vector<Node> nodes_{Node{.next = 1}};
    std::string strings_;
};

inline JsonType Json::type() const {
    return document_->nodes_[index_].type;
}
inline double Json::number() const {
    return document_->nodes_[index_].number;
}
inline std::string_view Json::string() const {
    return document_->text(document_->nodes_[index_].string);
}
inline std::string_view Json::key() const {
    return document_->text(document_->nodes_[index_].key);
}
inline std::size_t Json::size() const {
    return document_->nodes_[index_].children;
}
inline Json Json::end() const {
    return {*document_, document_->nodes_[index_].next};
}

// Each appends one JSON value. Bytes that are not UTF-8 become U+FFFD.
void writeString(std::string& out, std::string_view text);
void writeNumber(std::string& out, double number);
void writeJson(std::string& out, Json value);

// `text` as a JSON string: the way a message shows a name, whatever the name holds.
std::string quote(std::string_view text);
std::string numberText(double number);
bool isUtf8(std::string_view text);

}  // namespace cued::protocol
