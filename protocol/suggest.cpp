#include "protocol/suggest.hpp"

#include <algorithm>
#include <cctype>

#include "protocol/json.hpp"

namespace cued::protocol {
namespace {

bool alike(char a, char b) {
    return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// An edit adds, drops or changes a letter, or swaps two neighbours. With so few allowed, trying each is
// linear in the names' length, where a table would be quadratic.
bool withinEdits(std::string_view a, std::string_view b, std::size_t edits) {
    if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > edits) return false;
    const auto same = std::ranges::mismatch(a, b, alike).in1 - a.begin();
    a.remove_prefix(same);
    b.remove_prefix(same);
    if (a.empty() || b.empty()) return true;
    if (edits-- == 0) return false;
    const bool swapped = a.size() > 1 && b.size() > 1 && alike(a[0], b[1]) && alike(a[1], b[0]);
    return (swapped && withinEdits(a.substr(2), b.substr(2), edits)) ||
           withinEdits(a.substr(1), b.substr(1), edits) || withinEdits(a.substr(1), b, edits) ||
           withinEdits(a, b.substr(1), edits);
}

}  // namespace

Suggestion::Suggestion(std::string_view typed)
    : typed_{typed}, allowedEdits_{std::min<std::size_t>(2, (typed.size() + 1) / 3)} {}

void Suggestion::consider(std::string_view name) {
    if (!withinEdits(typed_, name, allowedEdits_)) return;
    const std::size_t before = allowedEdits_;
    while (allowedEdits_ > 0 && withinEdits(typed_, name, allowedEdits_ - 1)) --allowedEdits_;
    if (best_.empty() || allowedEdits_ < before || name < best_) best_ = name;
}

std::string Suggestion::text() const {
    return best_.empty() ? "" : "; did you mean " + quote(best_) + '?';
}

}  // namespace cued::protocol
