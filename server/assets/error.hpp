#pragma once

#include <stdexcept>

namespace cued::assets {

// Says why a sound cannot be used. The caller adds which one.
struct LoadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};
// The sound would take the library past its limit.
struct LimitError : LoadError {
    using LoadError::LoadError;
};

}  // namespace cued::assets
