#include "server/assets/lasting_memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace cued::assets {
namespace {

constexpr std::size_t hugePageBytes = std::size_t{2} << 20;
constexpr std::size_t sharedSlabBytes = 8 * hugePageBytes;
// It also keeps neighbours apart, for AddressSanitizer.
constexpr std::size_t grain = 64;

constexpr std::size_t roundedUp(std::size_t value, std::size_t unit) {
    return (value + unit - 1) / unit * unit;
}

// Address space that is handed out from front to back, and again only once all of it has come back.
class Slab {
public:
    explicit Slab(std::size_t bytes)
        : mappedBytes_{bytes + hugePageBytes},
          size_{bytes},
          users_(roundedUp(bytes, pageBytes_) / pageBytes_) {
        mapped_ = mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped_ == MAP_FAILED) throw std::bad_alloc{};
        const auto address = reinterpret_cast<std::uintptr_t>(mapped_);
        start_ = static_cast<std::byte*>(mapped_) + (roundedUp(address, hugePageBytes) - address);
        madvise(start_, size_, MADV_HUGEPAGE);
    }
    Slab(const Slab&) = delete;
    Slab& operator=(const Slab&) = delete;
    ~Slab() {
        ASAN_UNPOISON_MEMORY_REGION(start_, size_);
        munmap(mapped_, mappedBytes_);
    }

    const std::byte* start() const { return start_; }
    bool fits(std::size_t bytes) const { return used_ + footprint(bytes) <= size_; }
    bool unused() const { return pieces_ == 0; }
    bool reusable() const { return size_ == sharedSlabBytes && !holed_; }
    static std::size_t footprint(std::size_t bytes) { return roundedUp(bytes + 1, grain); }

    void* take(std::size_t bytes) {
        std::byte* piece = start_ + used_;
        for (std::size_t page = used_ / pageBytes_; page * pageBytes_ < used_ + bytes; ++page) ++users_[page];
        used_ += footprint(bytes);
        ++pieces_;
        ASAN_UNPOISON_MEMORY_REGION(piece, bytes);
        ASAN_POISON_MEMORY_REGION(piece + bytes, footprint(bytes) - bytes);
        return piece;
    }

    void giveBack(const std::byte* piece, std::size_t bytes) {
        ASAN_POISON_MEMORY_REGION(piece, bytes);
        const auto offset = static_cast<std::size_t>(piece - start_);
        for (std::size_t page = offset / pageBytes_; page * pageBytes_ < offset + bytes; ++page)
            --users_[page];
        if (--pieces_ == 0) used_ = 0;
        untrimmed_ = true;
    }

    void trim() {
        if (!std::exchange(untrimmed_, false)) return;
        // Or the kernel would later fill the holes in again, to make huge pages of them.
        if (!std::exchange(holed_, true)) madvise(start_, size_, MADV_NOHUGEPAGE);
        for (auto end = users_.begin(); end != users_.end();) {
            const auto first = std::find(end, users_.end(), 0);
            end = std::find_if(first, users_.end(), std::identity{});
            madvise(start_ + (first - users_.begin()) * pageBytes_, (end - first) * pageBytes_,
                    MADV_DONTNEED);
        }
    }

private:
    const std::size_t pageBytes_ = static_cast<std::size_t>(getpagesize());
    std::size_t mappedBytes_;
    std::size_t size_;
    std::vector<std::uint16_t> users_;  // of each page
    void* mapped_ = nullptr;
    std::byte* start_ = nullptr;
    std::size_t used_ = 0;
    std::size_t pieces_ = 0;
    bool untrimmed_ = false;
    bool holed_ = false;
};

class Slabs final : public std::pmr::memory_resource {
public:
    void trim() {
        const std::scoped_lock lock{mutex_};
        trimLocked();
    }

private:
    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
        const std::scoped_lock lock{mutex_};
        if (bytes > hugePageBytes) return add(Slab::footprint(bytes)).take(bytes);
        if (filling_ == nullptr || !filling_->fits(bytes)) {
            const auto spare =
                std::ranges::find_if(slabs_, [](const auto& each) { return each.second->unused(); });
            filling_ = spare != slabs_.end() ? spare->second.get() : &add(sharedSlabBytes);
        }
        return filling_->take(bytes);
    }

    void do_deallocate(void* address, std::size_t bytes, std::size_t /*alignment*/) override {
        const auto* piece = static_cast<const std::byte*>(address);
        const std::scoped_lock lock{mutex_};
        const auto holder = std::prev(slabs_.upper_bound(piece));
        holder->second->giveBack(piece, bytes);
        if (holder->second->unused() && !holder->second->reusable()) drop(holder);
    }

    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    using ByStart = std::map<const std::byte*, std::unique_ptr<Slab>>;

    void drop(ByStart::iterator slab) {
        if (slab->second.get() == filling_) filling_ = nullptr;
        slabs_.erase(slab);
    }

    void trimLocked() {
        for (auto next = slabs_.begin(); next != slabs_.end();) {
            if (const auto slab = next++; slab->second->unused()) {
                drop(slab);
            } else {
                slab->second->trim();
            }
        }
    }

    // Trims first, so that what is kept for reuse never adds to the peak.
    Slab& add(std::size_t bytes) {
        trimLocked();
        auto slab = std::make_unique<Slab>(bytes);
        const std::byte* start = slab->start();
        return *(slabs_[start] = std::move(slab));
    }

    std::mutex mutex_;
    ByStart slabs_;
    Slab* filling_ = nullptr;
};

Slabs& slabs() {
    // Never destroyed, as a sound may outlive any other static.
    static auto* const all = new Slabs;
    return *all;
}

}  // namespace

std::pmr::memory_resource& lastingMemory() {
    return slabs();
}

void trimLastingMemory() {
    slabs().trim();
}

}  // namespace cued::assets
