#include "client-lib/src/cue_mirror.hpp"

#include <unordered_set>

#include "protocol/channel_names.hpp"
#include "protocol/suggest.hpp"

namespace cued::detail {
namespace {

// The fields that define, load and register share.
struct Declaration {
    const std::string* cue = nullptr;
    const CueOptions* options = nullptr;
    bool keep = false;
};

template <class Op>
void readDeclaration(protocol::View body, Declaration& into) {
    if (const Op* op = body.as<Op>()) into = {&op->cue, &op->options, op->keep.value_or(false)};
}

Declaration declarationIn(protocol::View body) {
    Declaration declaration;
    readDeclaration<protocol::Define>(body, declaration);
    readDeclaration<protocol::Load>(body, declaration);
    readDeclaration<protocol::Register>(body, declaration);
    return declaration;
}

void bindCue(CueMirror::Cue& cue, const Command& command) {
    cue.declaration = command.body;
    cue.buffer = command.buffer;
    cue.channelEra = 0;
    cue.options = declarationIn(command.body).options;
}

bool surelyAnotherSound(protocol::View before, protocol::View after) {
    if (before.shape == nullptr) return false;
    const auto* was = before.as<protocol::Define>();
    const auto* now = after.as<protocol::Define>();
    return was != nullptr && now != nullptr ? was->spec != now->spec : was != now;
}

}  // namespace

const CueMirror::Cue& CueMirror::operator[](std::string_view name) const {
    static const Cue undeclared;
    const auto found = cues_.find(name);
    return found == cues_.end() ? undeclared : found->second;
}

void CueMirror::refuse(std::string_view name) const {
    if ((*this)[name].loading > 0) {
        throw Error{ErrorCode::unknownCue, "the cue " + protocol::quote(name) + " is still loading"};
    }
    protocol::Suggestion suggestion{name};
    for (const auto& [other, cue] : cues_) {
        if (cue.declared.value(calls_)) suggestion.consider(other);
    }
    throw Error{ErrorCode::unknownCue, "no cue named " + protocol::quote(name) + suggestion.text()};
}

bool CueMirror::overtaken(const Command& command) const {
    const std::string* name = declarationIn(command.body).cue;
    return name != nullptr && (*this)[*name].declaredBy > command.sequence;
}

void CueMirror::predictDeclaration(const Command& command) {
    const Declaration declaration = declarationIn(command.body);
    Cue& cue = cues_[*declaration.cue];
    cue.declaredBy = calls_.current;
    if (command.outcome) {
        ++cue.loading;
        ++loading_;
    }
    if (command.as<protocol::Load>() != nullptr) return;
    if (!declaration.keep || surelyAnotherSound(cue.declaration, command.body))
        cue.looping.predict(false, calls_);
    cue.declared.predict(true, calls_);
    if (!command.outcome) bindCue(cue, command);
}

void CueMirror::finishDeclaration(const Command& command, bool succeeded) {
    const std::string* name = declarationIn(command.body).cue;
    const auto found =
        name != nullptr && command.outcome && !command.isLibrarysOwn() ? cues_.find(*name) : cues_.end();
    if (found == cues_.end()) return;
    Cue& cue = found->second;
    --cue.loading;
    --loading_;
    if (succeeded && !overtaken(command)) bindCue(cue, command);
    if (forgettable(cue)) cues_.erase(found);
}

void CueMirror::predictRemoval(Cue& cue) {
    cue.declaredBy = calls_.current;
    cue.declared.predict(false, calls_);
    cue.looping.predict(false, calls_);
    bindCue(cue, {});
}

void CueMirror::predictRemoval(std::string_view name) {
    if (const auto found = cues_.find(name); found != cues_.end()) predictRemoval(found->second);
}

void CueMirror::predictAllRemoved() {
    for (auto& [name, cue] : cues_) predictRemoval(cue);
}

void CueMirror::predictStop(const Target& target) {
    if (target.cue) require(*target.cue).looping.predict(false, calls_);
    if (!target.all && !target.channel) return;
    for (auto& [name, cue] : cues_) {
        if (target.all || (cue.loopChannel && protocol::isWithin(*cue.loopChannel, *target.channel))) {
            cue.looping.predict(false, calls_);
        }
    }
}

// Nothing is bound to the name, and nothing is about to be.
bool CueMirror::forgettable(const Cue& cue) const {
    return !cue.declared.reported() && !cue.declared.value(calls_) && cue.loading == 0 &&
           (cue.declaredBy <= calls_.confirmed + 1 || !cue.declared.predicted(calls_));
}

void CueMirror::reportDeclared(const std::string& name) {
    cues_[name].declared.report(true);
}

void CueMirror::reportRemoved(const std::string& name) {
    const auto found = cues_.find(name);
    if (found == cues_.end()) return;
    Cue& cue = found->second;
    cue.declared.report(false);
    cue.looping.report(false);
    if (!cue.declared.value(calls_)) bindCue(cue, {});
    if (forgettable(cue)) cues_.erase(found);
}

void CueMirror::reportLooping(const std::string& name, bool looping) {
    const auto found = cues_.find(name);
    if (found == cues_.end()) return;
    Cue& cue = found->second;
    cue.looping.report(looping);
    if (!cue.looping.value(calls_)) cue.loopChannel.reset();
}

void CueMirror::reportAll(const std::vector<std::string>& declared, const std::vector<std::string>& looping) {
    const std::unordered_set<std::string_view> present{declared.begin(), declared.end()};
    std::vector<std::string> gone;
    for (auto& [name, cue] : cues_) {
        cue.looping.report(false);
        if (!present.contains(name)) gone.push_back(name);
    }
    for (const std::string& name : gone) reportRemoved(name);
    for (const std::string& name : declared) reportDeclared(name);
    for (const std::string& name : looping) reportLooping(name, true);
}

std::vector<Command> CueMirror::missingFrom(const std::vector<std::string>& declared) const {
    const std::unordered_set<std::string_view> present{declared.begin(), declared.end()};
    std::vector<Command> missing;
    for (const auto& [name, cue] : cues_) {
        if (cue.declaration.shape != nullptr && !present.contains(name)) {
            missing.push_back({.body = cue.declaration, .buffer = cue.buffer});
        }
    }
    return missing;
}

}  // namespace cued::detail
