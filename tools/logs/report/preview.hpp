#pragma once

#include <sndfile.h>

#include <cstdio>

#include "tools/logs/measure/analysis.hpp"

namespace cued::logs {

// A render as stereo Ogg Vorbis, small enough to go inside a page. Throws std::runtime_error.
class Preview {
public:
    explicit Preview(int rate);

    void add(const Slice& slice);
    std::string finish();

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> scratch_;
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> encoder_;
};

}  // namespace cued::logs
