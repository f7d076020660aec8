#include "tools/design/top_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace cued::design {
namespace {

using cli::Style;

constexpr double meterFloorDb = -60;
constexpr int nameColumns = 16;

Area takeRows(Area& from, int rows) {
    const Area taken{from.top, from.left, std::clamp(rows, 0, from.rows), from.columns};
    from.top += taken.rows;
    from.rows -= taken.rows;
    return taken;
}

Area columnsOf(const Area& area, int first, int count) {
    return {area.top, area.left + first, area.rows, std::min(count, area.columns - first)};
}

std::string levelText(double db) {
    return db <= meterFloorDb ? "    -" : fmt::format("{:5.1f}", db);
}

cli::Text meterBar(double db, int width) {
    const auto lit =
        static_cast<std::size_t>(std::lround(std::clamp(1 - db / meterFloorDb, 0.0, 1.0) * width));
    const Style style = db > -3 ? Style::bad : db > -12 ? Style::warning : Style::good;
    return {std::string(lit, '#') + std::string(static_cast<std::size_t>(width) - lit, '.'), style};
}

std::string stateText(const protocol::ChannelMeter& channel, bool solo) {
    std::string text = std::string{solo ? "solo " : ""} + (channel.muted ? "muted " : "") +
                       (channel.paused ? "paused " : "");
    const long ducked = std::abs(std::lround(channel.duckedDb));
    return ducked == 0 ? text : text + fmt::format("ducked {} dB", ducked);
}

void drawChannels(Screen& screen, const Area& area, const TopView& view) {
    const int barColumns = std::clamp(area.columns - 60, 5, 60);
    const int figures = nameColumns + 3 + barColumns;
    screen.put(area, 0, 2, {"CHANNEL", Style::bold});
    screen.put(area, 0, figures, {"    dB  VOLUME  VOICES", Style::bold});
    const auto visible = static_cast<std::size_t>(std::max(area.rows - 1, 1));
    const std::size_t first = view.selected / visible * visible;
    for (std::size_t i = first; i < std::min(first + visible, view.meters.channels.size()); ++i) {
        const auto& [name, channel] = view.meters.channels[i];
        const int row = static_cast<int>(i - first) + 1;
        const bool chosen = i == view.selected;
        screen.put(columnsOf(area, 0, nameColumns + 2), row, 0,
                   {(chosen ? "> " : "  ") + name, chosen ? Style::accent : Style::plain});
        screen.put(area, row, nameColumns + 3, meterBar(channel.levelDb, barColumns));
        screen.put(area, row, figures,
                   fmt::format(" {}  {:6.2f}  {:6}  {}", levelText(channel.levelDb), channel.volume,
                               channel.voices, stateText(channel, view.solo == name)));
    }
}

// What ties a voice in the list to its place on the map.
std::string markOf(std::size_t rank) {
    constexpr std::size_t letters = 26;
    return {rank < letters ? static_cast<char>('a' + rank) : '*'};
}

void drawVoices(Screen& screen, const Area& area, const std::vector<protocol::VoiceMeter>& voices) {
    constexpr int figures = nameColumns + 3;
    screen.put(area, 0, 2, {"VOICE", Style::bold});
    screen.put(area, 0, figures, {"   dB   AWAY  CHANNEL", Style::bold});
    for (std::size_t i = 0; i < voices.size() && std::cmp_less(i + 1, area.rows); ++i) {
        const protocol::VoiceMeter& voice = voices[i];
        const int row = static_cast<int>(i) + 1;
        const std::string away =
            voice.at ? fmt::format("{:.1f}", std::hypot(voice.at.x, voice.at.y, voice.at.z)) : "";
        if (voice.at) screen.put(area, row, 0, {markOf(i), Style::accent});
        screen.put(columnsOf(area, 2, nameColumns), row, 0, voice.cue);
        screen.put(area, row, figures,
                   fmt::format("{} {:>6}  {}{}", levelText(voice.levelDb), away, voice.channel,
                               voice.loop ? ", loop" : ""));
    }
}

void drawMap(Screen& screen, Area area, const std::vector<protocol::VoiceMeter>& voices) {
    // A 2D game leaves z at 0, and its y is up the screen.
    const bool flat = std::ranges::all_of(voices, [](const auto& voice) { return voice.at.z == 0; });
    const auto ahead = [&](const Point& at) { return flat ? at.y : -at.z; };
    double reach = 1;
    for (const auto& voice : voices)
        reach = std::max({reach, std::abs(voice.at.x), std::abs(ahead(voice.at))});
    // In steps, so that the scale holds still while sounds move.
    reach = std::exp2(std::ceil(std::log2(reach)));
    screen.put(takeRows(area, 1), 0, 0, {fmt::format("MAP  {:g} to the edge", reach), Style::bold});

    // A cell is about twice as tall as it is wide.
    const int half = std::min((area.rows - 1) / 2, (area.columns - 1) / 4);
    if (half < 1) return;
    const auto plot = [&](double right, double up, const cli::Text& mark) {
        screen.put(area, half - static_cast<int>(std::lround(up * half)),
                   2 * half + static_cast<int>(std::lround(right * 2 * half)), mark);
    };
    for (int step = -half; step <= half; ++step) {
        const double along = static_cast<double>(step) / half;
        plot(along, 0, {".", Style::dim});
        plot(0, along, {".", Style::dim});
    }
    for (std::size_t i = voices.size(); i-- > 0;) {
        if (const Point& at = voices[i].at) plot(at.x / reach, ahead(at) / reach, {markOf(i), Style::accent});
    }
    plot(0, 0, {"^", Style::bold});
}

void drawEvents(Screen& screen, const Area& area, const std::deque<RecentEvent>& events) {
    screen.put(area, 0, 2, {"EVENTS", Style::bold});
    int row = 0;
    for (const auto& [text, times] : events)
        screen.put(area, ++row, 2,
                   {times == 1 ? text.text : fmt::format("{} (x{})", text.text, times), text.style});
}

cli::Text headline(const TopView& view) {
    if (!view.trouble.empty()) return {"waiting for the daemon: " + view.trouble, Style::bad};
    const Stats& stats = view.meters.stats;
    return {fmt::format("{}{}  load {:.1f}%  underruns {}  voices {} ({} virtual)", view.stage,
                        view.muted ? " (MUTED)" : "", stats.load * 100, stats.underruns, stats.voices,
                        stats.virtualVoices),
            view.muted ? Style::warning : Style::bold};
}

}  // namespace

void draw(Screen& screen, const TopView& view) {
    constexpr int listColumns = 48;
    constexpr int smallestMap = 22;
    Area rest = screen.begin();
    screen.put(takeRows(rest, rest.rows < 16 ? 1 : 2), 0, 0, headline(view));
    const int gap = rest.rows < 14 ? 0 : 1;
    drawChannels(screen,
                 takeRows(rest, std::min(static_cast<int>(view.meters.channels.size()) + 1,
                                         std::max(2, rest.rows / 3))),
                 view);
    takeRows(rest, gap);
    const Area middle = takeRows(rest, (rest.rows - 1) * 2 / 3);
    const bool roomForMap = middle.columns >= listColumns + smallestMap;
    drawVoices(screen, roomForMap ? columnsOf(middle, 0, listColumns - 1) : middle, view.meters.voices);
    if (roomForMap) drawMap(screen, columnsOf(middle, listColumns, middle.columns), view.meters.voices);
    drawEvents(screen, takeRows(rest, rest.rows - 1), view.events);
    screen.put(rest, 0, 0, {"q quit  up/down channel  m mute  s solo  -/+ volume  M mute stage", Style::dim});
    screen.show();
}

}  // namespace cued::design
