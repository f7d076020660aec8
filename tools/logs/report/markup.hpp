#pragma once

#include <span>

#include "tools/logs/check/finding.hpp"

namespace cued::logs {

// Any bytes, as text that is safe in an element or a quoted attribute, in HTML or XML.
std::string escaped(std::string_view text);

std::string junitXml(std::span<const Result> results);
std::string reportHtml(std::span<const Result> results);

}  // namespace cued::logs
