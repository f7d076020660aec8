#pragma once

#include <filesystem>
#include <functional>

#include "protocol/design_ops.hpp"

// Banks as designers keep them: JSON with comments, and sound files below it.
namespace cued::protocol {

inline constexpr std::size_t largestBankBytes = std::size_t{16} << 20;
inline constexpr std::size_t mostBankFaults = 100;

struct BankFault {
    ErrorCode code = ErrorCode::badField;
    std::size_t line = 0;  // 0 for the file as a whole
    std::string field;     // like cues.coin.spec.freq; empty for the bank as a whole
    std::string cause;

    // `FILE:LINE: FIELD: CAUSE`, which editors can jump to.
    std::string text(std::string_view file) const;
};

struct BankFile {
    std::string text;
    Bank bank;                                  // of use only if there are no faults
    std::vector<std::filesystem::path> sounds;  // those it names, whether or not they are there
    std::vector<BankFault> faults;              // by line
};

// Why a file that exists cannot be played, or nothing.
using SoundCheck = std::function<std::string(const std::filesystem::path&)>;

// Neither throws for what is wrong with the bank. Both look at the disk, so they may block.
BankFile readBank(const std::filesystem::path& file, const SoundCheck& checkSound = {});
BankFile parseBank(std::string text, const std::filesystem::path& folder, const SoundCheck& checkSound = {});

// Why a path may not be taken as lying below a folder, or nothing.
std::string_view escapeFault(std::string_view path);
// The same, as a request's refusal.
std::optional<Error> refusalOfPath(std::string_view path);

}  // namespace cued::protocol
