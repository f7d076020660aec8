#include "server/replay/wav_writer.hpp"

#include <sndfile.h>

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/json.hpp"

namespace cued::replay {

WavWriter::WavWriter(std::filesystem::path path, int rate, int channels, int skipFrames)
    : path_{std::move(path)}, samplesToSkip_{static_cast<std::size_t>(skipFrames) * channels} {
    // Unlike libsndfile's WAV, its RF64 has no PEAK chunk, which would hold the time of day.
    SF_INFO info{.samplerate = rate, .channels = channels, .format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT};
    file_ = sf_open(path_.c_str(), SFM_WRITE, &info);
    if (file_ == nullptr) fail(sf_strerror(nullptr));
    sf_command(file_, SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);

    // Left alone, libsndfile labels the last two of eight as front speakers.
    std::array<int, 8> surround71{SF_CHANNEL_MAP_LEFT,      SF_CHANNEL_MAP_RIGHT,
                                  SF_CHANNEL_MAP_CENTER,    SF_CHANNEL_MAP_LFE,
                                  SF_CHANNEL_MAP_REAR_LEFT, SF_CHANNEL_MAP_REAR_RIGHT,
                                  SF_CHANNEL_MAP_SIDE_LEFT, SF_CHANNEL_MAP_SIDE_RIGHT};
    if (std::cmp_equal(channels, surround71.size()))
        sf_command(file_, SFC_SET_CHANNEL_MAP_INFO, surround71.data(), sizeof surround71);
}

WavWriter::~WavWriter() {
    if (file_ != nullptr) sf_close(file_);
}

void WavWriter::write(std::span<const float> interleaved) {
    const std::size_t skipped = std::min(samplesToSkip_, interleaved.size());
    samplesToSkip_ -= skipped;
    const auto kept = interleaved.subspan(skipped);
    if (sf_write_float(file_, kept.data(), std::ssize(kept)) != std::ssize(kept)) fail(sf_strerror(file_));
}

void WavWriter::close() {
    if (const int fault = sf_close(std::exchange(file_, nullptr))) fail(sf_error_number(fault));
}

void WavWriter::fail(const char* cause) const {
    throw std::runtime_error{"cannot write " + protocol::quote(path_.string()) + ": " + cause};
}

}  // namespace cued::replay
