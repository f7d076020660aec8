#include "tools/logs/report/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "protocol/base64.hpp"
#include "tools/logs/report/markup.hpp"

namespace cued::logs {
namespace {

constexpr double laneDepthDb = 70;

void raise(std::vector<float>& row, std::size_t column, float value) {
    if (row.size() <= column) row.resize(column + 1);
    row[column] = std::max(row[column], value);
}

void halve(std::vector<float>& row) {
    std::vector<float> merged;
    for (std::size_t column = 0; column < row.size(); ++column) raise(merged, column / 2, row[column]);
    row = std::move(merged);
}

// The area between `base` and each column's height, in a box 100 high.
template <class HeightOf>
std::string areaSvg(std::string_view style, const std::vector<float>& row, int base, HeightOf heightOf) {
    std::string path = fmt::format("M0 {}", base);
    long level = base;
    for (std::size_t column = 0; column < row.size(); ++column) {
        const long next = base - std::lround(heightOf(row[column]));
        if (next != std::exchange(level, next)) path += fmt::format("H{}V{}", column, level);
    }
    return fmt::format(R"(<path class="{}" d="{}H{}V{}Z"/>)", style, path, row.size(), base);
}

std::string ticksSvg(std::string_view style, const std::vector<float>& row) {
    std::string path;
    for (std::size_t column = 0; column < row.size(); ++column) {
        if (row[column] > 0) path += fmt::format("M{}.5 0V100", column);
    }
    return path.empty() ? "" : fmt::format(R"(<path class="{}" d="{}"/>)", style, path);
}

std::string dataUrl(std::string_view type, std::string_view bytes) {
    std::string url = fmt::format("data:{};base64,", type);
    protocol::encodeBase64(url, bytes);
    return url;
}

// 1, 2 or 5 times a power of ten.
double rulerStepMs(double lengthMs) {
    constexpr double mostMarks = 12;
    for (double decade = 1;; decade *= 10) {
        for (const double step : {decade, 2 * decade, 5 * decade}) {
            if (lengthMs <= step * mostMarks) return step;
        }
    }
}

}  // namespace

void Picture::onStart(const replay::Format& format) {
    format_ = format;
    columnFrames_ = format.block;
    loudness_.emplace(format, LoudnessMeter::TruePeak::measured);
    spectrum_.emplace(format.rate);
    preview_.emplace(format.rate);
}

std::size_t Picture::columnOf(Frame frame) {
    while (std::cmp_greater_equal(frame / columnFrames_, mostColumns)) mergeColumns();
    return frame / columnFrames_;
}

void Picture::mergeColumns() {
    columnFrames_ *= 2;
    for (Row* row : {&above_[0], &above_[1], &below_[0], &below_[1], &limited_}) halve(*row);
    for (auto& [track, lane] : lanes_) {
        for (Row* row : {&lane.power, &lane.played, &lane.skipped}) halve(*row);
    }
    spectra_.resize(mostColumns);
    for (std::size_t i = 0; i < mostColumns / 2; ++i)
        std::ranges::transform(spectra_[2 * i], spectra_[2 * i + 1], spectra_[i].begin(), std::ranges::max);
    spectra_.resize(mostColumns / 2);
}

void Picture::onEvent(Frame frame, std::string_view stage, protocol::View event) {
    const bool skipped = event.as<CueSkipped>() != nullptr;
    if (!skipped && event.as<CuePlayed>() == nullptr && event.as<CueLooped>() == nullptr) return;
    const std::size_t column = columnOf(frame);
    Lane& lane = lanes_[{std::string{stage}, *memberOf(event, "cue")}];
    raise(skipped ? lane.skipped : lane.played, column, 1);
}

void Picture::onSlice(const Slice& slice) {
    frames_ = slice.start + slice.frames;
    loudness_->add(slice.interleaved);
    preview_->add(slice);
    spectrum_->add(slice);

    const std::size_t column = columnOf(slice.start);
    for (const std::size_t side : {0, 1}) {
        const auto [least, most] = std::ranges::minmax(side == 0 ? slice.left : slice.right);
        raise(above_[side], column, most);
        raise(below_[side], column, -least);
    }
    raise(limited_, column, slice.limiterGain < 1 ? 1 : 0);
    for (const CueBlock& cue : slice.cues)
        raise(lanes_[*cue.track].power, column,
              std::max(std::ranges::max(cue.leftPower), std::ranges::max(cue.rightPower)));

    // Windows that overlap by half miss nothing. Each belongs to the column that holds its middle.
    if (slice.start % std::min<Frame>(columnFrames_, Spectrum::frames / 2) >= format_.block) return;
    const std::size_t middle = columnOf(std::max<Frame>(frames_ - Spectrum::frames / 2, 0));
    spectra_.resize(std::max(spectra_.size(), middle + 1));
    std::ranges::transform(spectra_[middle], spectrum_->levels(), spectra_[middle].begin(), std::ranges::max);
}

std::string Picture::html(const std::vector<Finding>& failures) {
    if (frames_ == 0) return "<p class=\"note\">The render has no length.</p>\n";
    return figuresHtml() + "<audio controls src=\"" + dataUrl("audio/ogg", preview_->finish()) +
           "\"></audio>\n<div class=\"chart\">\n" + rulerHtml() + waveHtml(0) + waveHtml(1) +
           spectrogramHtml() + lanesHtml() + overlayHtml(failures) +
           "</div>\n<p class=\"key\">A lane shows a cue's peaks from -70 to 0 dB, with a thin line at each "
           "play. Amber marks a skipped play, or the limiter at work. Click the chart or a failure to go "
           "there.</p>\n";
}

std::string Picture::figuresHtml() const {
    const auto figure = [](std::string_view name, const std::string& value) {
        return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
    };
    const double lufs = loudness_->integratedLufs();
    return "<dl>" + figure("Length", secondsText(format_.msAt(frames_))) +
           figure("Loudness", std::isfinite(lufs) ? levelText(lufs, "LUFS") : "too short or quiet") +
           figure("True peak", levelText(loudness_->truePeakDb(), "dBTP")) +
           figure("Cues", std::to_string(lanes_.size())) +
           figure("Output", fmt::format("{} Hz, {} channels", format_.rate, format_.channels)) + "</dl>\n";
}

std::string Picture::rulerHtml() const {
    const double lengthMs = format_.msAt(frames_);
    const double stepMs = rulerStepMs(lengthMs);
    std::string marks;
    for (int i = 0; i * stepMs < lengthMs; ++i)
        marks += fmt::format(R"(<span style="left:{:.2f}%">{}</span>)", 100 * i * stepMs / lengthMs,
                             secondsText(i * stepMs));
    return "<div></div><div class=\"ruler\">" + marks + "</div>\n";
}

std::string Picture::rowHtml(const std::string& name, std::string_view style,
                             const std::string& shapes) const {
    return fmt::format(R"(<div class="name" title="{0}">{0}</div>)"
                       R"(<svg class="{1}" viewBox="0 0 {2:.2f} 100" preserveAspectRatio="none">{3}</svg>)"
                       "\n",
                       escaped(name), style,
                       static_cast<double>(frames_) / static_cast<double>(columnFrames_), shapes);
}

std::string Picture::waveHtml(std::size_t side) const {
    return rowHtml(side == 0 ? "left" : "right", "wave",
                   areaSvg("sound", above_[side], 50, [](float peak) { return 50 * peak; }) +
                       areaSvg("sound", below_[side], 50, [](float peak) { return -50 * peak; }) +
                       areaSvg("limited", limited_, 0, [](float limited) { return -8 * limited; }));
}

std::string Picture::spectrogramHtml() {
    std::string pitches;
    for (const auto& [hz, name] : {std::pair{100, "100 Hz"}, {1000, "1 kHz"}, {10'000, "10 kHz"}}) {
        if (const double height = spectrum_->heightOf(hz); height < 1)
            pitches += fmt::format(R"(<span style="bottom:{:.1f}%">{}</span>)", 100 * height, name);
    }
    spectra_.resize(columns());
    return fmt::format("<div class=\"pitches\">{}</div><img alt=\"Spectrogram\" src=\"{}\">\n", pitches,
                       dataUrl("image/png", spectrogramPng(spectra_)));
}

std::string Picture::lanesHtml() const {
    const bool severalStages = !lanes_.empty() && lanes_.begin()->first.stage != lanes_.rbegin()->first.stage;
    const auto heightOf = [](float power) {
        return 100 * std::clamp(1 + powerToDb(power) / laneDepthDb, 0.0, 1.0);
    };
    std::string html;
    for (const auto& [track, lane] : lanes_) {
        html += rowHtml(severalStages ? track.stage + ": " + track.cue : track.cue, "lane",
                        areaSvg("sound", lane.power, 100, heightOf) + ticksSvg("played", lane.played) +
                            ticksSvg("skipped", lane.skipped));
    }
    return html;
}

std::string Picture::overlayHtml(const std::vector<Finding>& failures) const {
    constexpr double perMille = 1000;
    const double lengthMs = format_.msAt(frames_);
    std::map<long, std::string> numbersByPlace;
    for (std::size_t i = 0; i < failures.size(); ++i) {
        std::string& numbers =
            numbersByPlace[std::lround(perMille * std::min(failures[i].ms / lengthMs, 1.0))];
        numbers += (numbers.empty() ? "" : ", ") + std::to_string(i + 1);
    }
    std::string html = fmt::format(R"(<div class="overlay" data-seconds="{}"><div class="playhead"></div>)",
                                   lengthMs / 1000);
    for (const auto& [place, numbers] : numbersByPlace)
        html += fmt::format(R"(<div class="mark" style="left:{}%"><b>{}</b></div>)",
                            static_cast<double>(place) / 10, numbers);
    return html + "</div>\n";
}

}  // namespace cued::logs
