#pragma once

#include "protocol/shape.hpp"

// Phrases that several of the designer's verbs share.
namespace cued::design {

// "1 cue", "2 cues".
std::string counted(std::size_t count, std::string_view noun);
// The fields that differ from their defaults, as `gainDb=-3 pitch=2`.
std::string fieldsText(protocol::View value);

template <class T>
const T* findNamed(const Named<T>& all, std::string_view name) {
    for (const auto& [each, value] : all) {
        if (each == name) return &value;
    }
    return nullptr;
}

// `no cue named "cion"; did you mean "coin"?`
std::string noCueNamed(const std::string& cue, const std::vector<std::string>& cues);

}  // namespace cued::design
