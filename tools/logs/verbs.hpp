#pragma once

#include "tools/cli/verb.hpp"
#include "tools/logs/check/finding.hpp"

// The verbs that work on logs, and what they share.
namespace cued::logs {

cli::Verb recordVerb();
cli::Verb replayVerb();
cli::Verb testVerb();
cli::Verb diffVerb();
cli::Verb bundleVerb();

// `replay --live`.
cli::Exit sendLive(const std::filesystem::path& log, const replay::Overrides& overrides,
                   cli::Session& session);

cli::Parameter assetRootFlag();
// `own`, then the flags that overridesIn() reads.
std::vector<cli::Parameter> withRenderFlags(std::vector<cli::Parameter> own);
replay::Overrides overridesIn(const cli::Arguments& arguments);

// On stderr.
void printFindings(const std::filesystem::path& log, const std::vector<Finding>& findings);
// Leaves the first few, and one that counts the rest.
void abridge(std::vector<Finding>& findings);
void writeFile(const std::filesystem::path& path, std::string_view text);
std::filesystem::path baselineOf(const std::filesystem::path& log);

}  // namespace cued::logs
