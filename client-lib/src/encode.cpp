#include "client-lib/src/encode.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "protocol/wire.hpp"

namespace cued::detail {
namespace {

// Small enough that reading one part never keeps the daemon from its other clients for long.
constexpr std::size_t uploadPartBytes = std::size_t{96} * 1024;

// Far from the origin a float is too coarse for a position that the game holds as a double.
bool survivesPacking(const Position& position) {
    const auto close = [](double value) { return std::abs(static_cast<float>(value) - value) <= 1e-3; };
    return position.id <= UINT32_MAX && close(position.at.x) && close(position.at.y) && close(position.at.z);
}

std::string packed(const std::vector<Position>& positions) {
    std::string bytes(positions.size() * sizeof(protocol::PackedPosition), '\0');
    char* next = bytes.data();
    for (const auto& [id, at, ofSource] : positions) {
        const protocol::PackedPosition entry{static_cast<std::uint32_t>(id), static_cast<float>(at.x),
                                             static_cast<float>(at.y), static_cast<float>(at.z)};
        std::memcpy(std::exchange(next, next + sizeof entry), &entry, sizeof entry);
    }
    return bytes;
}

protocol::Move moveOf(const std::vector<Position>& positions) {
    const bool sources = positions.front().ofSource;
    protocol::Move move;
    if (std::ranges::all_of(positions, survivesPacking)) {
        (sources ? move.packedSources : move.packedVoices).data = packed(positions);
        return move;
    }
    std::vector<Id>& ids = (sources ? move.sources : move.voices).emplace();
    for (const Position& position : positions) {
        ids.push_back(position.id);
        move.at.insert(move.at.end(), {position.at.x, position.at.y, position.at.z});
    }
    return move;
}

void writeOp(std::string& out, protocol::View body, std::uint64_t id) {
    protocol::writeRequest(out, body, id == 0 ? std::string{} : std::to_string(id));
}

}  // namespace

void writeCommand(std::string& out, const Command& command, std::uint64_t id) {
    if (command.body.shape != nullptr) {
        writeOp(out, command.body, id);
    } else {
        writeOp(out, protocol::View::of(moveOf(command.positions)), id);
    }
}

std::size_t writeUploadPart(std::string& out, const Command& command, std::size_t offset, std::uint64_t id) {
    const auto rest = command.buffer.bytes().subspan(offset);
    const std::size_t size = std::min(rest.size(), uploadPartBytes);
    protocol::Register part = *command.as<protocol::Register>();
    part.data.data.assign(reinterpret_cast<const char*>(rest.data()), size);
    part.more = size < rest.size();
    writeOp(out, protocol::View::of(part), part.more ? 0 : id);
    return offset + size;
}

}  // namespace cued::detail
