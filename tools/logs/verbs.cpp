#include "tools/logs/verbs.hpp"

std::vector<cued::cli::Verb> cued::cli::logVerbs() {
    using namespace logs;
    return {recordVerb(), replayVerb(), testVerb(), diffVerb(), bundleVerb()};
}
