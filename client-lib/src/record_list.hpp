#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>

#include <cued/options.hpp>

namespace cued::detail {

// The live records of one kind.
template <class T>
class RecordList {
public:
    void add(std::shared_ptr<T> record) { records_.emplace(record->id, std::move(record)); }
    T* find(std::optional<Id> id) const {
        const auto found = id ? records_.find(*id) : records_.end();
        return found == records_.end() ? nullptr : found->second.get();
    }
    bool contains(Id id) const { return records_.contains(id); }
    // Takes a record off the list, and marks it ended. Null if it is not there.
    std::shared_ptr<T> retire(Id id) {
        auto entry = records_.extract(id);
        if (!entry) return nullptr;
        entry.mapped()->ended = true;
        return std::move(entry.mapped());
    }

    template <class Visit>
    void forEach(const Visit& visit) const {
        for (const auto& [id, record] : records_) visit(*record);
    }
    // Oldest first.
    template <class Wanted>
    std::vector<Id> idsWhere(Wanted wanted) const {
        std::vector<Id> ids;
        forEach([&](const T& record) {
            if (wanted(record)) ids.push_back(record.id);
        });
        std::ranges::sort(ids);
        return ids;
    }
    std::vector<Id> ids() const {
        return idsWhere([](const T& /*record*/) { return true; });
    }

private:
    std::unordered_map<Id, std::shared_ptr<T>> records_;
};

}  // namespace cued::detail
