#include "tools/design/save_tweaks.hpp"

#include "protocol/bank_file.hpp"
#include "protocol/codec.hpp"
#include "protocol/json_source.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/verb.hpp"
#include "tools/design/wording.hpp"

namespace cued::design {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view emptyBank = "{\n  \"version\": 1,\n  \"cues\": {\n  }\n}\n";

[[noreturn]] void giveUp(const std::string& cause, cli::Exit status = cli::Exit::refused) {
    throw cli::Failure{status, "nothing was saved: " + cause};
}

void requireSound(const protocol::BankFile& file, const std::string& name) {
    if (file.faults.empty()) return;
    giveUp(file.faults.front().text(name),
           file.faults.front().line == 0 ? cli::Exit::usage : cli::Exit::refused);
}

std::string pathWithin(const fs::path& folder, const fs::path& sound, const std::string& cue) {
    std::string path = (weakly_canonical(sound.parent_path()) / sound.filename()).lexically_relative(folder);
    if (!protocol::escapeFault(path).empty())
        giveUp("cue " + protocol::quote(cue) + " plays " + sound.string() +
               ", which is not below the bank's folder");
    return path;
}

protocol::BankCue asBankCue(const std::string& name, const protocol::CueList& stage, const fs::path& folder) {
    const protocol::CueSummary* live = findNamed(stage.cues, name);
    if (live == nullptr || (!live->spec && live->files.empty())) {
        giveUp("cue " + protocol::quote(name) +
               " is not in the bank, and the stage has no spec or file for it; " +
               "add it to the bank, or revert its tweak");
    }
    protocol::BankCue cue{.spec = live->spec, .options = live->options};
    for (const std::string& sound : live->files) cue.files.push_back(pathWithin(folder, sound, name));
    if (cue.files.size() == 1) cue.file = std::exchange(cue.files, {}).front();
    return cue;
}

std::string patched(const std::string& text, const std::string& patch) {
    // The bank, its cues, a cue and its `spatial`. A cone is one value.
    constexpr int mergedLevels = 4;
    protocol::Document bank;
    protocol::Document changes;
    const protocol::Json root = bank.parse(text, protocol::Document::Comments::allowed);
    return protocol::merge(text, protocol::locate(root, text), changes.parse(patch), mergedLevels);
}

}  // namespace

void saveTweaks(const std::string& bank, const Named<protocol::Overrides>& tweaks,
                const protocol::CueList& stage) {
    const fs::path folder = weakly_canonical(fs::absolute(bank).parent_path());
    const protocol::BankFile before =
        fs::exists(bank) ? protocol::readBank(bank) : protocol::parseBank(std::string{emptyBank}, folder);
    requireSound(before, bank);

    std::string cues;
    for (const auto& [name, overrides] : tweaks) {
        cues += (cues.empty() ? "" : ",") + protocol::quote(name) + ':';
        if (findNamed(before.bank.cues, name) != nullptr) {
            protocol::writeObject(cues, protocol::View::of(overrides));
        } else {
            protocol::writeObject(cues, protocol::View::of(asBankCue(name, stage, folder)));
        }
    }
    const protocol::BankFile after =
        protocol::parseBank(patched(before.text, R"({"cues":{)" + cues + "}}"), folder);
    requireSound(after, bank);
    try {
        if (after.text != before.text) cli::replaceFile(fs::absolute(bank), after.text);
    } catch (const std::system_error& error) {
        giveUp(error.what());
    }
}

}  // namespace cued::design
