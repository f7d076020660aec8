#include "tools/design/verbs.hpp"

std::vector<cued::cli::Verb> cued::cli::designVerbs() {
    using namespace design;
    return {bankLoadVerb(), bankCheckVerb(), tweakVerb(), whyVerb(), topVerb(), auditionVerb(), schemaVerb()};
}
