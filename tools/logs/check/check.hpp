#pragma once

#include "server/replay/expect.hpp"
#include "tools/logs/check/finding.hpp"
#include "tools/logs/measure/analysis.hpp"

namespace cued::logs {

// Follows a render on behalf of one `expect` line.
class Check : public Listener {
public:
    struct Setup {
        replay::Expect expect;
        std::size_t line = 0;
        Frame from = 0;
        Frame to = 0;  // the largest Frame if the range is open
    };

    explicit Check(Setup setup) : setup_{std::move(setup)} {}

    void onStart(const replay::Format& format) override { format_ = format; }
    void onEvent(Frame frame, std::string_view stage, protocol::View event) final;
    void onSlice(const Slice& slice) override;
    // Once the render has ended, on frame `end`.
    Verdict verdict(Frame end);

protected:
    struct Miss {
        Frame frame = 0;
        std::string actual;
    };

    // Each event of the line's stage and cue, at any time.
    virtual void observe(Frame /*frame*/, protocol::View /*event*/) {}
    // Frames `first` up to `end` of the slice lie in the range.
    virtual void measure(const Slice& /*slice*/, int /*first*/, int /*end*/) {}
    // Follows "expected".
    virtual std::string expected() const = 0;
    virtual std::optional<Miss> judge() = 0;

    const replay::Expect& expect() const { return setup_.expect; }
    const replay::Format& format() const { return format_; }
    Frame from() const { return setup_.from; }
    Frame to() const { return setup_.to; }
    bool covers(Frame frame) const { return frame >= from() && frame < to(); }
    bool concerns(const Track& track) const;

private:
    std::optional<Miss> missBy(Frame end);
    std::string rangeText() const;

    Setup setup_;
    replay::Format format_;
    bool subjectExists_ = false;
};

// For the claims about levels and sides.
std::unique_ptr<Check> makeLevelCheck(Check::Setup setup);
// For any claim.
std::unique_ptr<Check> makeCheck(Check::Setup setup);

}  // namespace cued::logs
