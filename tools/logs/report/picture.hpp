#pragma once

#include <map>

#include "tools/logs/check/finding.hpp"
#include "tools/logs/measure/loudness.hpp"
#include "tools/logs/report/preview.hpp"
#include "tools/logs/report/spectrum.hpp"

namespace cued::logs {

// Draws a render. Whenever its columns run out, neighbours merge, so any length takes the same memory.
class Picture final : public Listener {
public:
    void onStart(const replay::Format& format) override;
    void onEvent(Frame frame, std::string_view stage, protocol::View event) override;
    void onSlice(const Slice& slice) override;

    // Once, after the render: its figures, a player and the chart.
    std::string html(const std::vector<Finding>& failures);

private:
    static constexpr std::size_t mostColumns = 2048;
    // The highest value in each column.
    using Row = std::vector<float>;

    struct Lane {
        Row power;
        Row played;
        Row skipped;
    };

    std::size_t columnOf(Frame frame);
    void mergeColumns();
    std::string figuresHtml() const;
    std::string rulerHtml() const;
    std::string rowHtml(const std::string& name, std::string_view style, const std::string& shapes) const;
    std::string waveHtml(std::size_t side) const;
    std::string spectrogramHtml();
    std::string lanesHtml() const;
    std::string overlayHtml(const std::vector<Finding>& failures) const;
    std::size_t columns() const { return (frames_ + columnFrames_ - 1) / columnFrames_; }

    replay::Format format_;
    Frame frames_ = 0;
    Frame columnFrames_ = 0;
    std::array<Row, 2> above_;
    std::array<Row, 2> below_;
    Row limited_;
    std::vector<Spectrum::Levels> spectra_;
    std::map<Track, Lane> lanes_;

    std::optional<LoudnessMeter> loudness_;
    std::optional<Spectrum> spectrum_;
    std::optional<Preview> preview_;
};

}  // namespace cued::logs
