#pragma once

#if __cplusplus < 202002L
#error "cued's C++ headers need C++20: compile with -std=c++20, or use <cued/cued.h>"
#endif

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <cued/error.hpp>
#include <cued/options.hpp>

#define CUED_API [[gnu::visibility("default")]]

namespace cued {

class Client;

namespace detail {
class Handler;
class Outcome;
class Session;
}  // namespace detail

// Takes 250ms as well as 1.5s.
using Duration = std::chrono::duration<double, std::milli>;

// The shortest stop that does not click.
inline constexpr Duration quickFade{20};

// Samples a curve that goes from 0 at 0 to 1 at 1.
CUED_API Easing sampleEasing(const std::function<double(double)>& curve);

// Keeps a handler registered for as long as it lives.
class [[nodiscard]] CUED_API Subscription {
public:
    Subscription() = default;
    explicit Subscription(std::shared_ptr<detail::Handler> handler) : handler_{std::move(handler)} {}
    Subscription(Subscription&&) noexcept = default;
    Subscription& operator=(Subscription other) noexcept {
        handler_.swap(other.handler_);
        return *this;
    }
    ~Subscription() { cancel(); }

    void cancel() noexcept;
    // Leaves the handler registered for good.
    void detach() noexcept { handler_.reset(); }

private:
    std::shared_ptr<detail::Handler> handler_;
};

// A request that the daemon has yet to answer. A failure that nobody collects goes to the error handler.
class CUED_API Pending {
public:
    Pending() = default;
    explicit Pending(std::shared_ptr<detail::Outcome> outcome) : outcome_{std::move(outcome)} {}

    bool ready() const;
    // False if the time ran out.
    bool waitFor(Duration timeout) const;
    // Throws the cause of a failure, or `timeout` once the client's time limit has passed.
    void get() const { value(); }

protected:
    const void* value() const;

private:
    std::shared_ptr<detail::Outcome> outcome_;
};

template <class T>
class Future : public Pending {
public:
    explicit Future(std::shared_ptr<detail::Outcome> outcome) : Pending{std::move(outcome)} {}
    T get() const { return *static_cast<const T*>(value()); }
};

// A cue that is named by its file's path, and so goes wherever a cue's name does.
class Sound {
public:
    explicit Sound(std::string path, CueOptions options = {})
        : path_{std::move(path)}, options_{std::move(options)} {}

    const std::string& path() const { return path_; }
    const CueOptions& options() const { return options_; }
    operator std::string_view() const { return path_; }

private:
    std::string path_;
    CueOptions options_;
};

// A sound in the game's memory. Move the data in: copies of a Buffer share it.
class Buffer {
public:
    struct Format {
        std::int64_t rate;
        std::int64_t channels;
    };

    Buffer() = default;
    // Float samples in `format`; with none, a sound file.
    template <class Container>
    Buffer(Container data, std::optional<Format> format) : format_{format} {
        auto owned = std::make_shared<const Container>(std::move(data));
        bytes_ = std::as_bytes(std::span{*owned});
        owner_ = std::move(owned);
    }
    static Buffer ofSamples(std::vector<float> interleaved, int rate, int channels = 1) {
        return {std::move(interleaved), Format{rate, channels}};
    }
    // The bytes of a whole sound file, in any contiguous container that owns them.
    template <class Container>
    static Buffer ofFile(Container bytes) {
        return {std::move(bytes), std::nullopt};
    }

    std::span<const std::byte> bytes() const { return bytes_; }
    const std::optional<Format>& format() const { return format_; }

private:
    std::shared_ptr<const void> owner_;
    std::span<const std::byte> bytes_;
    std::optional<Format> format_;
};

}  // namespace cued
