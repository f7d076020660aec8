#include "tools/logs/report/preview.hpp"

#include <system_error>

namespace cued::logs {
namespace {

[[noreturn]] void failToEncode(SNDFILE* encoder) {
    throw std::runtime_error{std::string{"cannot encode the report's sound: "} + sf_strerror(encoder)};
}

}  // namespace

Preview::Preview(int rate) : scratch_{std::tmpfile(), std::fclose}, encoder_{nullptr, sf_close} {
    if (!scratch_) throw std::system_error{errno, std::generic_category(), "cannot make a temporary file"};
    SF_INFO info{.samplerate = rate, .channels = 2, .format = SF_FORMAT_OGG | SF_FORMAT_VORBIS};
    encoder_.reset(sf_open_fd(fileno(scratch_.get()), SFM_WRITE, &info, SF_FALSE));
    if (!encoder_) failToEncode(nullptr);
}

void Preview::add(const Slice& slice) {
    std::array<std::array<float, 2>, dsp::maxBlock> frames;
    for (int i = 0; i < slice.frames; ++i) frames[i] = {slice.left[i], slice.right[i]};
    if (sf_writef_float(encoder_.get(), frames[0].data(), slice.frames) != slice.frames)
        failToEncode(encoder_.get());
}

std::string Preview::finish() {
    encoder_.reset();
    std::fseek(scratch_.get(), 0, SEEK_END);
    std::string bytes(std::ftell(scratch_.get()), '\0');
    std::fseek(scratch_.get(), 0, SEEK_SET);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), scratch_.get()));
    return bytes;
}

}  // namespace cued::logs
