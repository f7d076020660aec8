#include "protocol/wire.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "protocol/daemon_ops.hpp"
#include "protocol/design_ops.hpp"
#include "protocol/limits.hpp"
#include "protocol/replies.hpp"
#include "protocol/suggest.hpp"

namespace cued::protocol {
namespace {

using Index = std::unordered_map<std::string_view, const Shape*>;

Index indexByName(std::span<const Shape* const> shapes) {
    Index index;
    for (const Shape* shape : shapes) index.emplace(shape->name, shape);
    return index;
}

const Shape* lookUp(const Index& index, std::string_view name) {
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
}

std::string idOf(Json json) {
    std::string id;
    if (const auto given = json.find("id")) writeJson(id, *given);
    return id;
}

Request invalid(Json json, const Error& error) {
    const auto op = json.find("op");
    const auto name = op && op->type() == JsonType::string ? op->string().substr(0, limits::nameBytes) : "";
    return {Message::of(Invalid{std::string{name}, error.code(), error.what()}), idOf(json)};
}

const Shape& shapeNamed(Json json, std::span<const Shape* const> moreOps) {
    if (json.type() != JsonType::object) throw Error{ErrorCode::badJson, "a request must be a JSON object"};
    const auto op = json.find("op");
    if (!op) throw Error{ErrorCode::badField, "field \"op\" is missing"};
    if (op->type() != JsonType::string) throw Error{ErrorCode::badField, "field \"op\" must be a string"};
    const std::string_view name = op->string().substr(0, limits::nameBytes);
    const auto more = std::ranges::find(moreOps, name, &Shape::name);
    if (const Shape* shape = more != moreOps.end() ? *more : findOp(name)) return *shape;
    Suggestion suggestion{name};
    for (const auto& shapes : {allOps(), moreOps}) {
        for (const Shape* shape : shapes) suggestion.consider(shape->name);
    }
    throw Error{ErrorCode::unknownOp, "no op named " + quote(name) + suggestion.text()};
}

void openReply(std::string& out, std::string_view id) {
    out += '{';
    if (!id.empty()) out.append("\"id\":").append(id).push_back(',');
}

}  // namespace

std::span<const Shape* const> allOps() {
    static const auto ops = [] {
        std::vector<const Shape*> all;
        for (const auto group : {stageOps(), designOps(), daemonOps()})
            all.insert(all.end(), group.begin(), group.end());
        return all;
    }();
    return ops;
}

const Shape* findOp(std::string_view name) {
    static const Index index = indexByName(allOps());
    return lookUp(index, name);
}

Request readRequest(Document& document, std::string_view line) {
    try {
        return readRequest(document.parse(line));
    } catch (const Error& error) {
        return invalid(document.root(), error);
    }
}

Request readRequest(Json json, Keys ignored, std::span<const Shape* const> moreOps) {
    std::array<std::string_view, 16> envelope{"op", "id"};
    std::size_t count = 2;
    for (const std::string_view key : ignored) envelope.at(count++) = key;
    try {
        const Shape& shape = shapeNamed(json, moreOps);
        std::shared_ptr<void> body = shape.make();
        read(json, shape, body.get(), std::span{envelope}.first(count));
        return {Message{shape, std::move(body)}, idOf(json)};
    } catch (const Error& error) {
        return invalid(json, error);
    }
}

std::string_view opOf(View request) {
    const auto* unread = request.as<Invalid>();
    return unread != nullptr ? unread->op : request.shape->name;
}

void writeRequest(std::string& out, View body, std::string_view id) {
    out.append(R"({"op":")").append(body.shape->name).push_back('"');
    writeMembers(out, body);
    if (!id.empty()) out.append(",\"id\":").append(id);
    out += '}';
}

void writeReply(std::string& out, std::string_view id, View body) {
    openReply(out, id);
    out += "\"ok\":true";
    writeMembers(out, body);
    out += '}';
}

void writeRefusal(std::string& out, std::string_view id, std::string_view op, const Error& error) {
    Refusal refusal{.error = {error.code(), error.what()}};
    if (!op.empty()) refusal.op = op;
    openReply(out, id);
    out += "\"ok\":false";
    writeMembers(out, View::of(refusal));
    out += '}';
}

void writeEvent(std::string& out, View event) {
    out.append(R"({"event":")").append(event.shape->name).push_back('"');
    writeMembers(out, event);
    out += '}';
}

std::optional<Message> readEvent(Json json) {
    static const Index index = indexByName(eventShapes());
    const auto name = json.find("event");
    const Shape* shape = name ? lookUp(index, name->string()) : nullptr;
    if (shape == nullptr) return std::nullopt;
    std::shared_ptr<void> event = shape->make();
    readTrusted(json, *shape, event.get());
    return Message{*shape, std::move(event)};
}

}  // namespace cued::protocol
