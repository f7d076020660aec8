#pragma once

#include <deque>

#include "protocol/design_ops.hpp"
#include "tools/design/screen.hpp"

namespace cued::design {

struct RecentEvent {
    cli::Text text;
    std::size_t times = 1;
};

struct TopView {
    std::string stage;
    std::string trouble;  // while there is no daemon
    bool muted = false;
    protocol::Meters meters;
    std::size_t selected = 0;
    std::optional<std::string> solo;
    std::deque<RecentEvent> events;  // newest first
};

void draw(Screen& screen, const TopView& view);

}  // namespace cued::design
