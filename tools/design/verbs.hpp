#pragma once

#include "tools/cli/verb.hpp"

namespace cued::design {

cli::Verb bankLoadVerb();
cli::Verb bankCheckVerb();
cli::Verb schemaVerb();
cli::Verb tweakVerb();
cli::Verb whyVerb();
cli::Verb topVerb();
cli::Verb auditionVerb();

}  // namespace cued::design
