#include "tools/design/wording.hpp"

#include "protocol/codec.hpp"
#include "protocol/suggest.hpp"
#include "tools/cli/output.hpp"

namespace cued::design {

std::string counted(std::size_t count, std::string_view noun) {
    return std::to_string(count) + ' ' + std::string{noun} + (count == 1 ? "" : "s");
}

std::string fieldsText(protocol::View value) {
    std::string json;
    protocol::writeObject(json, value);
    protocol::Document document;
    return cli::valueText(document.parse(json));
}

std::string noCueNamed(const std::string& cue, const std::vector<std::string>& cues) {
    protocol::Suggestion suggestion{cue};
    for (const std::string& name : cues) suggestion.consider(name);
    return "no cue named " + protocol::quote(cue) + suggestion.text();
}

}  // namespace cued::design
