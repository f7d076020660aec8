#include "protocol/json_source.hpp"

#include <algorithm>
#include <unordered_map>

namespace cued::protocol {
namespace {

bool holdsValues(Json json) {
    return json.type() == JsonType::object || json.type() == JsonType::array;
}

// Steps through text that is known to be valid, so it checks nothing.
class Locator {
public:
    explicit Locator(std::string_view text) : text_{text}, at_{text.starts_with("\xEF\xBB\xBF") ? 3U : 0U} {}

    Located value(Json json, bool named) {
        skipFiller();
        Located located{.json = json, .line = line_};
        if (named) {
            skipString();
            skipFiller();
        }
        located.start = at_;
        if (holdsValues(json)) {
            ++at_;
            for (const Json child : json)
                located.children.push_back(value(child, json.type() == JsonType::object));
            skipFiller();
            ++at_;
        } else if (json.type() == JsonType::string) {
            skipString();
        } else {
            skipTo(text_.find_first_of(" \t\r\n,]}/", at_));
        }
        located.end = at_;
        return located;
    }

private:
    void skipTo(std::size_t place) {
        const std::string_view passed = text_.substr(at_, place - at_);
        line_ += static_cast<std::size_t>(std::ranges::count(passed, '\n'));
        at_ += passed.size();
    }

    void skipFiller() {
        for (;;) {
            skipTo(text_.find_first_not_of(" \t\r\n,:", at_));
            if (text_[at_] != '/') return;
            skipTo(text_[at_ + 1] == '*' ? text_.find("*/", at_ + 2) + 2 : text_.find_first_of("\r\n", at_));
        }
    }

    void skipString() {
        for (++at_; text_[at_] != '"';) at_ += text_[at_] == '\\' ? 2 : 1;
        ++at_;
    }

    std::string_view text_;
    std::size_t at_;
    std::size_t line_ = 1;
};

class Merger {
public:
    explicit Merger(std::string_view text)
        : text_{text}, newline_{text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n"} {}

    void object(const Located& target, Json patch, int depth) {
        std::unordered_map<std::string_view, const Located*> members;
        for (const Located& member : target.children) members.emplace(member.json.key(), &member);
        std::vector<std::string> added;
        for (const Json member : patch) {
            const Located* old = members[member.key()];
            if (old == nullptr) {
                added.push_back(quote(member.key()) + ": " + spaced(member));
            } else if (depth > 1 && old->json.type() == JsonType::object &&
                       member.type() == JsonType::object) {
                object(*old, member, depth - 1);
            } else {
                edits_.push_back({old->start, old->end, spaced(member)});
            }
        }
        if (!added.empty()) append(target, added);
    }

    std::string result() {
        std::ranges::stable_sort(edits_, {}, &Edit::start);
        std::string out;
        std::size_t kept = 0;
        for (const Edit& edit : edits_) {
            out.append(text_.substr(kept, edit.start - kept)).append(edit.text);
            kept = edit.end;
        }
        return out.append(text_.substr(kept));
    }

private:
    struct Edit {
        std::size_t start;
        std::size_t end;
        std::string text;
    };

    std::string indentAt(std::size_t place) const {
        const std::size_t line = text_.rfind('\n', place) + 1;
        return std::string{text_.substr(line, text_.find_first_not_of(" \t", line) - line)};
    }

    // Where the closing brace has a line of its own, so does each new member, below any trailing comment.
    void append(const Located& target, const std::vector<std::string>& members) {
        const std::size_t brace = target.end - 1;
        const std::size_t before = text_.find_last_not_of(" \t", brace - 1);
        const bool ownLines = text_[before] == '\n';
        const bool empty = target.children.empty();
        const std::size_t last = empty ? target.start + 1 : target.children.back().end;
        const std::string lead =
            ownLines ? newline_ + (empty ? indentAt(brace) + "  " : indentAt(target.children.back().start))
                     : " ";
        std::string text;
        for (const std::string& member : members)
            text.append(text.empty() ? "" : ",").append(lead).append(member);
        if (last == brace && empty) text += ' ';
        if (!empty) edits_.push_back({last, last, ","});
        const std::size_t place = ownLines ? before - (text_[before - 1] == '\r' ? 1 : 0) : last;
        edits_.push_back({place, place, text});
    }

    std::string_view text_;
    std::string newline_;
    std::vector<Edit> edits_;
};

}  // namespace

const Located* Located::find(std::string_view name) const {
    if (json.type() != JsonType::object) return nullptr;
    const auto found = std::ranges::find(children, name, [](const Located& each) { return each.json.key(); });
    return found == children.end() ? nullptr : &*found;
}

Located locate(Json root, std::string_view text) {
    return Locator{text}.value(root, false);
}

std::string merge(std::string_view text, const Located& root, Json patch, int depth) {
    Merger merger{text};
    merger.object(root, patch, depth);
    return merger.result();
}

std::string spaced(Json value, std::size_t width, const std::string& indent) {
    std::string out;
    if (!holdsValues(value) || value.size() == 0) {
        writeJson(out, value);
        return out;
    }
    const bool object = value.type() == JsonType::object;
    const bool broken = width != std::string::npos && indent.size() + spaced(value).size() > width;
    const std::string inner = indent + "  ";
    const std::string edge = object ? " " : "";
    out += object ? '{' : '[';
    for (const Json child : value) {
        const bool first = child == value.begin();
        out.append(first ? "" : ",").append(broken ? '\n' + inner : first ? edge : " ");
        if (object) out += quote(child.key()) + ": ";
        out += spaced(child, width, inner);
    }
    return out + (broken ? '\n' + indent : edge) + (object ? '}' : ']');
}

}  // namespace cued::protocol
