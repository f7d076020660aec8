#include "tools/logs/report/spectrum.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cued::logs {
namespace {

using Colour = std::array<std::uint8_t, 3>;

// Lighter with level, so that it reads the same without colour.
std::array<Colour, 256> heatColours() {
    constexpr std::array<Colour, 5> stops{
        {{8, 10, 24}, {44, 32, 110}, {168, 52, 120}, {246, 142, 56}, {255, 250, 205}}};
    std::array<Colour, 256> colours{};
    for (std::size_t level = 0; level < colours.size(); ++level) {
        const std::size_t stop = level / 64;
        for (std::size_t part = 0; part < 3; ++part) {
            colours[level][part] = static_cast<std::uint8_t>(
                std::lerp(stops[stop][part], stops[stop + 1][part], static_cast<double>(level % 64) / 64));
        }
    }
    return colours;
}

}  // namespace

Spectrum::Spectrum(int rate)
    : rate_{rate},
      highestHz_{std::min(rate / 2.0, 20'000.0)},
      transform_{kiss_fftr_alloc(frames, 0, nullptr, nullptr), std::free} {
    if (!transform_) throw std::bad_alloc{};
    // A Hann window, scaled so that a sine comes out at its own amplitude.
    for (int i = 0; i < frames; ++i)
        window_[i] = static_cast<float>((1 - std::cos(2 * std::numbers::pi * i / frames)) * 2 / frames);
    for (int band = 0; band <= bands; ++band) {
        const double hz = lowestHz * std::pow(highestHz_ / lowestHz, static_cast<double>(band) / bands);
        firstBins_[band] = static_cast<int>(std::lround(hz * frames / rate_));
    }
}

void Spectrum::add(const Slice& slice) {
    std::copy_n(slice.left.begin(), slice.frames,
                std::shift_left(recent_[0].begin(), recent_[0].end(), slice.frames));
    std::copy_n(slice.right.begin(), slice.frames,
                std::shift_left(recent_[1].begin(), recent_[1].end(), slice.frames));
}

Spectrum::Levels Spectrum::levels() {
    std::array<float, frames / 2 + 1> power{};
    for (const auto& side : recent_) {
        std::array<float, frames> windowed;
        std::ranges::transform(side, window_, windowed.begin(), std::multiplies{});
        std::array<kiss_fft_cpx, power.size()> bins;
        kiss_fftr(transform_.get(), windowed.data(), bins.data());
        for (std::size_t i = 0; i < bins.size(); ++i)
            power[i] += (bins[i].r * bins[i].r + bins[i].i * bins[i].i) / 2;
    }
    Levels levels;
    for (int band = 0; band < bands; ++band) {
        const int end = std::max(firstBins_[band + 1], firstBins_[band] + 1);
        const double db = powerToDb(*std::max_element(power.begin() + firstBins_[band], power.begin() + end));
        levels[band] = static_cast<std::uint8_t>(std::clamp(1 + db / 100, 0.0, 1.0) * 255);
    }
    return levels;
}

double Spectrum::heightOf(double hz) const {
    return std::log(hz / lowestHz) / std::log(highestHz_ / lowestHz);
}

std::string spectrogramPng(std::span<const Spectrum::Levels> columns) {
    std::vector<std::uint8_t> pixels;
    pixels.reserve(columns.size() * Spectrum::bands);
    for (int band = Spectrum::bands - 1; band >= 0; --band) {
        for (const Spectrum::Levels& column : columns) pixels.push_back(column[band]);
    }
    const auto colours = heatColours();
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(columns.size()),
                    .height = Spectrum::bands,
                    .format = PNG_FORMAT_RGB_COLORMAP,
                    .colormap_entries = colours.size()};
    std::string png(2 * pixels.size() + 4096, '\0');
    png_alloc_size_t size = png.size();
    if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels.data(), 0, colours.data()) == 0)
        throw std::runtime_error{std::string{"cannot draw the spectrogram: "} + image.message};
    png.resize(size);
    return png;
}

}  // namespace cued::logs
