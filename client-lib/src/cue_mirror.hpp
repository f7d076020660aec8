#pragma once

#include "client-lib/src/by_name.hpp"
#include "client-lib/src/command.hpp"
#include "client-lib/src/tracked.hpp"

namespace cued::detail {

// The Mirror's cues and named loops.
class CueMirror {
public:
    struct Cue {
        Tracked<bool> declared;
        Tracked<bool> looping;
        std::optional<std::string> loopChannel;
        int loading = 0;
        Sequence declaredBy = 0;  // this client's latest call to declare or forget it
        // What this client bound to the name, if it did.
        protocol::Message declaration;
        Buffer buffer;
        const CueOptions* options = nullptr;
        std::uint64_t channelEra = 0;  // in which its default channel was last seen to exist
    };

    explicit CueMirror(const Calls& calls) : calls_{calls} {}

    // A name that is not known reads as an undeclared cue.
    const Cue& operator[](std::string_view name) const;
    // Throws `unknownCue`.
    Cue& require(std::string_view name) {
        const auto found = cues_.find(name);
        if (found == cues_.end() || !found->second.declared.value(calls_)) refuse(name);
        return found->second;
    }
    bool anyLoading() const { return loading_ > 0; }
    // A load or a `register` that a later declaration has made pointless.
    bool overtaken(const Command& command) const;

    void predictDeclaration(const Command& command);
    void predictRemoval(std::string_view name);
    void predictAllRemoved();
    void predictStop(const Target& target);

    void finishDeclaration(const Command& command, bool succeeded);
    void reportDeclared(const std::string& name);
    void reportRemoved(const std::string& name);
    void reportLooping(const std::string& name, bool looping);
    void reportAll(const std::vector<std::string>& declared, const std::vector<std::string>& looping);
    // This client's declarations of the cues that a restarted daemon lacks.
    std::vector<Command> missingFrom(const std::vector<std::string>& declared) const;

private:
    [[noreturn]] void refuse(std::string_view name) const;
    void predictRemoval(Cue& cue);
    bool forgettable(const Cue& cue) const;

    const Calls& calls_;
    ByName<Cue> cues_;
    std::size_t loading_ = 0;
};

}  // namespace cued::detail
