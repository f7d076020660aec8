#include "tools/cli/op_verb.hpp"

#include <algorithm>
#include <cctype>

#include "protocol/wire.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/values.hpp"

namespace cued::cli {
namespace {

using protocol::Json;
using protocol::JsonType;

Parameter asPositional(Parameter flag) {
    flag.value = flag.name;
    for (char& letter : flag.value) letter = static_cast<char>(std::toupper(letter));
    return flag;
}

bool holdsObjects(Json value) {
    for (const Json child : value) {
        if (child.type() == JsonType::object) return true;
    }
    return false;
}

void addReplyRows(Table& table, const std::string& name, Json value) {
    if (!holdsObjects(value)) return table.add({{name, Style::dim}, valueText(value)});
    for (const Json child : value) {
        addReplyRows(table, value.type() == JsonType::object ? name + '.' + std::string{child.key()} : name,
                     child);
    }
}

}  // namespace

Verb opVerb(const OpVerb& declared) {
    const protocol::Shape* op = protocol::findOp(declared.op);
    const auto run = declared.run != nullptr ? declared.run : sendOp;
    Verb verb{.name = kebabCase(op->name),
              .help = std::string{op->help},
              .example = declared.example,
              .flags = flagsOf(*op, declared.except),
              .run = [op, run](const Arguments& arguments,
                               Session& session) { return run(*op, arguments, session); },
              .startsDaemon = declared.startsDaemon,
              .details = declared.details,
              .sharesConnection = true};
    const auto bare = std::ranges::find(verb.flags, declared.positional, &Parameter::name);
    if (bare != verb.flags.end()) verb.positionals.push_back(asPositional(*bare));
    return verb;
}

Exit sendOp(const protocol::Shape& op, const Arguments& arguments, Session& session) {
    printReply(session.request(readFlags(op, arguments)), arguments);
    return Exit::done;
}

void printReply(Json reply, const Arguments& arguments) {
    if (arguments.json()) return printJson(reply);
    Table table;
    const bool oneAnswer = reply.size() == 2;
    for (const Json member : reply) {
        if (member.key() == "ok") continue;
        if (oneAnswer && member.type() == JsonType::array) {
            for (const Json each : member) table.add({valueText(each)});
        } else if (oneAnswer && member.type() != JsonType::object) {
            table.add({valueText(member)});
        } else {
            addReplyRows(table, std::string{member.key()}, member);
        }
    }
    table.print();
}

}  // namespace cued::cli
