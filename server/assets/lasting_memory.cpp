#include "server/assets/lasting_memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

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

// Address space that is handed out once, from front to back.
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
        ASAN_UNPOISON_MEMORY_REGION(start_, used_);
        munmap(mapped_, mappedBytes_);
    }

    const std::byte* start() const { return start_; }
    bool fits(std::size_t bytes) const { return used_ + footprint(bytes) <= size_; }
    bool unused() const { return pieces_ == 0; }
    static std::size_t footprint(std::size_t bytes) { return roundedUp(bytes + 1, grain); }

    void* take(std::size_t bytes) {
        std::byte* piece = start_ + used_;
        for (std::size_t page = used_ / pageBytes_; page * pageBytes_ < used_ + bytes; ++page) ++users_[page];
        used_ += footprint(bytes);
        ++pieces_;
        ASAN_POISON_MEMORY_REGION(piece + bytes, footprint(bytes) - bytes);
        return piece;
    }

    void giveBack(const std::byte* piece, std::size_t bytes) {
        ASAN_POISON_MEMORY_REGION(piece, bytes);
        if (--pieces_ == 0) return;
        const auto offset = static_cast<std::size_t>(piece - start_);
        std::size_t first = offset / pageBytes_;
        std::size_t end = first;
        for (; end * pageBytes_ < offset + bytes; ++end) --users_[end];
        if (users_[first] > 0) ++first;
        if (users_[end - 1] > 0) --end;
        if (first >= end) return;
        // Or the kernel would later fill the holes in again, to make huge pages of them.
        if (!std::exchange(holed_, true)) madvise(start_, size_, MADV_NOHUGEPAGE);
        madvise(start_ + first * pageBytes_, (end - first) * pageBytes_, MADV_DONTNEED);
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
    bool holed_ = false;
};

class Slabs final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
        const std::scoped_lock lock{mutex_};
        if (bytes > hugePageBytes) return add(Slab::footprint(bytes)).take(bytes);
        if (filling_ == nullptr || !filling_->fits(bytes)) filling_ = &add(sharedSlabBytes);
        return filling_->take(bytes);
    }

    void do_deallocate(void* address, std::size_t bytes, std::size_t /*alignment*/) override {
        const auto* piece = static_cast<const std::byte*>(address);
        const std::scoped_lock lock{mutex_};
        const auto holder = std::prev(slabs_.upper_bound(piece));
        holder->second->giveBack(piece, bytes);
        if (!holder->second->unused()) return;
        if (holder->second.get() == filling_) filling_ = nullptr;
        slabs_.erase(holder);
    }

    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    Slab& add(std::size_t bytes) {
        auto slab = std::make_unique<Slab>(bytes);
        const std::byte* start = slab->start();
        return *(slabs_[start] = std::move(slab));
    }

    std::mutex mutex_;
    std::map<const std::byte*, std::unique_ptr<Slab>> slabs_;
    Slab* filling_ = nullptr;
};

}  // namespace

std::pmr::memory_resource& lastingMemory() {
    // Never destroyed, as a sound may outlive any other static.
    static auto* const slabs = new Slabs;
    return *slabs;
}

}  // namespace cued::assets
