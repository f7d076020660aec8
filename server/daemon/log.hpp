#pragma once

#include <string_view>

// To standard error, from the control thread. Past a burst, lines are counted instead of written.
namespace cued::daemon {

void logInfo(std::string_view text);
void logWarning(std::string_view text);
// Never held back: for the reason why the daemon ends.
void logFatal(std::string_view text);

}  // namespace cued::daemon
