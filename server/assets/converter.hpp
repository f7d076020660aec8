#pragma once

#include <functional>
#include <memory>

#include "server/assets/decoder.hpp"
#include "server/dsp/playback/piece.hpp"

namespace cued::assets {

// How a loop is laid out at the output rate.
struct LoopPlan {
    Range source;  // in the file's own frames
    dsp::Loop loop;
    Range seam;
};

// Turns any stretch of a file into planes at the output rate. The same stretch always gives the same bits.
class Converter {
public:
    // Throws LoadError for a sound of no length, and LimitError for one too long to address.
    Converter(std::unique_ptr<Decoder> decoder, int rate);

    const Format& format() const { return decoder_->format(); }
    int channels() const { return routing_.planes; }
    Frame frames() const { return frames_; }

    LoopPlan planLoop(Range source) const;

    // These throw LoadError.
    // For a sound that is wanted whole: spares a short one from being decoded again for its seam.
    void holdIfShort();
    dsp::Piece body(Range range, std::pmr::memory_resource& memory = *std::pmr::new_delete_resource());
    dsp::Piece seam(const LoopPlan& plan);

private:
    // Fills the next frames of some stretch of the source, interleaved.
    using Reader = std::function<void(Frame frames, float* out)>;

    dsp::Fixed toOutput(Frame source) const;
    // The source frames that bear on a range of the output. They may reach outside the file.
    Range sourceFor(Range range) const;
    // `read` starts at source.first. Everything outside `source` counts as silence.
    dsp::Piece convert(Range range, Range source, std::pmr::memory_resource& memory,
                       const Reader& read) const;
    void resample(Range source, const Reader& read, dsp::Piece& piece) const;
    void scatter(const float* interleaved, Range range, dsp::Piece& piece) const;

    std::unique_ptr<Decoder> decoder_;
    Routing routing_;
    int rate_;
    Frame frames_;
    Frame margin_;  // how far the resampler's filter reaches, in output frames
};

}  // namespace cued::assets
