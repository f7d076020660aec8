#include "protocol/bank_file.hpp"

#include <algorithm>
#include <fstream>
#include <unordered_map>

#include "protocol/codec.hpp"
#include "protocol/json_advice.hpp"
#include "protocol/json_source.hpp"
#include "protocol/limits.hpp"
#include "protocol/suggest.hpp"

namespace cued::protocol {
namespace {

namespace fs = std::filesystem;

std::string below(const std::string& path, std::string_view name) {
    return path + (path.empty() || name.empty() ? "" : ".") + std::string{name};
}

std::string pathOfChild(const std::string& path, const Located& parent, const Located& child) {
    if (parent.json.type() == JsonType::object) return below(path, child.json.key());
    return path + '[' + std::to_string(&child - parent.children.data()) + ']';
}

std::string causeOf(const FieldError& error) {
    const std::string lead = "field " + quote(error.path()) + ' ';
    const std::string message = error.what();
    return message.starts_with(lead) ? message.substr(lead.size()) : message;
}

const Located* memberBlamed(const Located& object, std::string_view path) {
    const Located* whole = object.find(path);
    return whole != nullptr ? whole : object.find(path.substr(0, path.find_first_of(".[")));
}

std::string missingFileFault(const fs::path& file) {
    std::error_code error;
    const auto status = fs::status(file, error);
    if (fs::is_regular_file(status)) return {};
    if (fs::exists(status)) return "is not a regular file";
    if (status.type() != fs::file_type::not_found) return "cannot be read: " + error.message();
    const std::string name = file.filename();
    if (name.find('\\') != std::string::npos) return "does not exist; write paths with /";
    Suggestion suggestion{name};
    for (fs::directory_iterator each{file.parent_path(), error}; each != end(each); each.increment(error))
        suggestion.consider(each->path().filename().native());
    return "does not exist" + suggestion.text();
}

class Checker {
public:
    explicit Checker(BankFile& file) : file_{file} {}

    void repeats(const Located& value, const std::string& path) {
        std::unordered_map<std::string_view, std::size_t> lines;
        for (const Located& child : value.children) {
            const std::string inner = pathOfChild(path, value, child);
            const auto [first, isNew] = lines.emplace(child.json.key(), child.line);
            if (!isNew && value.json.type() == JsonType::object)
                add(child, inner, "is given twice, first on line " + std::to_string(first->second));
            repeats(child, inner);
        }
    }

    // read() stops at its first fault, so each faulty member is set aside in turn.
    void object(const Located& value, const Shape& shape, const std::string& path) {
        std::vector<std::string_view> setAside;
        while (!full()) {
            try {
                read(value.json, shape, shape.make().get(), setAside);
                return;
            } catch (const FieldError& error) {
                const Located* member = memberBlamed(value, error.path());
                if (member == nullptr || std::ranges::count(setAside, member->json.key()) != 0) {
                    // With members set aside, this may be no more than their absence.
                    if (setAside.empty()) add(value, below(path, error.path()), causeOf(error), error.code());
                    return;
                }
                blame(*member, shape, path, error);
                setAside.push_back(member->json.key());
            }
        }
    }

    void sounds(const Located& cues, const fs::path& folder, const SoundCheck& checkSound) {
        for (const Located& cue : cues.children) {
            const std::string path = pathOfChild("cues", cues, cue);
            if (const Located* one = cue.find("file")) sound(*one, path + ".file", folder, checkSound);
            const Located* several = cue.find("files");
            if (several == nullptr) continue;
            for (const Located& each : several->children)
                sound(each, pathOfChild(path + ".files", *several, each), folder, checkSound);
        }
    }

private:
    bool full() const { return file_.faults.size() >= mostBankFaults; }

    void add(const Located& at, std::string field, std::string cause, ErrorCode code = ErrorCode::badField) {
        if (!full()) file_.faults.push_back({code, at.line, std::move(field), std::move(cause)});
    }

    void blame(const Located& member, const Shape& shape, const std::string& path, const FieldError& error) {
        const std::size_t before = file_.faults.size();
        if (const Field* field = shape.find(member.json.key()))
            within(member, *field->type, below(path, field->name));
        const std::string cause = causeOf(error);
        if (file_.faults.size() == before && cause != "is given twice")
            add(member, below(path, error.path()), cause, error.code());
    }

    void within(const Located& value, const Type& type, const std::string& path) {
        if (type.kind == Kind::object) {
            object(value, type.shape(), path);
        } else if (type.kind == Kind::optional) {
            within(value, *type.element, path);
        } else if (type.element != nullptr &&
                   value.json.type() == (type.kind == Kind::map ? JsonType::object : JsonType::array)) {
            for (const Located& child : value.children)
                within(child, *type.element, pathOfChild(path, value, child));
        }
    }

    void sound(const Located& name, const std::string& path, const fs::path& folder,
               const SoundCheck& checkSound) {
        if (name.json.type() != JsonType::string || full()) return;
        const std::string shown = quote(name.json.string()) + ' ';
        if (const auto fault = escapeFault(name.json.string()); !fault.empty()) {
            add(name, path, shown + std::string{fault} + "; sounds lie below the bank's folder",
                ErrorCode::badPath);
            return;
        }
        const fs::path& file = file_.sounds.emplace_back((folder / name.json.string()).lexically_normal());
        std::string fault = missingFileFault(file);
        if (fault.empty() && checkSound) fault = checkSound(file);
        if (!fault.empty()) add(name, path, shown + fault, ErrorCode::loadFailed);
    }

    BankFile& file_;
};

BankFile unreadable(std::string cause, ErrorCode code = ErrorCode::loadFailed) {
    return {.faults = {{.code = code, .cause = std::move(cause)}}};
}

}  // namespace

std::string BankFault::text(std::string_view file) const {
    return std::string{file} + (line == 0 ? "" : ':' + std::to_string(line)) + ": " +
           (field.empty() ? "" : field + ": ") + cause;
}

BankFile readBank(const fs::path& file, const SoundCheck& checkSound) {
    const fs::path whole = fs::absolute(file);
    if (std::string fault = missingFileFault(whole); !fault.empty()) return unreadable(std::move(fault));
    std::ifstream in{whole, std::ios::binary | std::ios::ate};
    if (!in) return unreadable("cannot be read: " + std::generic_category().message(errno));
    const std::streamsize size = in.tellg();
    if (static_cast<std::size_t>(size) > largestBankBytes)
        return unreadable("a bank may be at most " + std::to_string(largestBankBytes >> 20) + " MiB",
                          ErrorCode::limit);
    std::string text(static_cast<std::size_t>(size), '\0');
    text.resize(static_cast<std::size_t>(in.seekg(0).read(text.data(), size).gcount()));
    return parseBank(std::move(text), whole.parent_path(), checkSound);
}

BankFile parseBank(std::string text, const fs::path& folder, const SoundCheck& checkSound) {
    BankFile file{.text = std::move(text)};
    Document document;
    try {
        document.parse(file.text, Document::Comments::allowed);
    } catch (const Error& error) {
        SyntaxFault fault = explainSyntax(file.text, error.what());
        file.faults.push_back({.code = error.code(), .line = fault.line, .cause = std::move(fault.cause)});
        return file;
    }
    const Located root = locate(document.root(), file.text);
    Checker checker{file};
    checker.repeats(root, {});
    checker.object(root, shapeOf<Bank>(), {});
    if (const Located* cues = root.find("cues")) checker.sounds(*cues, folder, checkSound);
    std::ranges::stable_sort(file.faults, {}, &BankFault::line);
    if (file.faults.empty()) file.bank = read<Bank>(root.json);
    return file;
}

std::string_view escapeFault(std::string_view path) {
    if (path.empty()) return "is empty";
    if (path.starts_with('/')) return "is absolute";
    if (path.size() > limits::pathBytes) return "is too long";
    const bool url = path.find("://") != std::string_view::npos || path.starts_with("data:") ||
                     path.starts_with("file:") || path.starts_with("blob:");
    if (url) return "is a URL";
    const fs::path parts{path};
    return std::find(parts.begin(), parts.end(), "..") != parts.end() ? R"(has a ".." in it)" : "";
}

std::optional<Error> refusalOfPath(std::string_view path) {
    if (path.size() > limits::pathBytes)
        return Error{ErrorCode::limit, "the path is too long: it may be at most " +
                                           std::to_string(limits::pathBytes) + " bytes"};
    const std::string fault{escapeFault(path)};
    if (fault.empty()) return std::nullopt;
    return Error{ErrorCode::badPath,
                 "path " + quote(path) + ' ' + fault + "; it must name a file below the asset root"};
}

}  // namespace cued::protocol
