#pragma once

#include <map>

#include "server/daemon/event_loop.hpp"
#include "server/daemon/state/stage_file.hpp"
#include "server/engine/engine.hpp"

namespace cued::daemon {

class Banks;

// What survives a crash: for each stage, a file of its description and the changes since.
// A disk that fails is reported and retried, and never stops the sound.
class SavedState {
public:
    SavedState(const engine::Engine& engine, const Banks& banks, std::filesystem::path folder);

    std::vector<SavedStage> read();

    // `line`, where the change is at hand as one, saves writing it again.
    void onChange(std::string_view stage, protocol::View change, std::string_view line = {});
    void onStageRemoved(std::string_view stage);
    // Before any reply is sent. Not from inside the engine's calls.
    void save();
    // At a clean end: forgets every stage but these.
    void keepOnly(const std::vector<std::string>& stages);

private:
    struct Journal {
        std::filesystem::path path;
        link::Descriptor file;  // none: it must be written afresh
        std::string unsaved;
        // In bytes, and more for a load: what it would cost to restore.
        std::size_t describedWeight = 0;
        std::size_t appendedWeight = 0;
    };

    Journal& changing(std::string_view stage);
    void prepareFolder() const;
    void save(const std::string& stage, Journal& journal);

    const engine::Engine& engine_;
    const Banks& banks_;
    const std::filesystem::path folder_;
    std::map<std::string, Journal, std::less<>> journals_;
    bool changed_ = false;
    Clock::time_point retryAt_;
    Clock::time_point checkAt_;
};

}  // namespace cued::daemon
