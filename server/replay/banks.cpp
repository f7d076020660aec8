#include "server/replay/banks.hpp"

#include "protocol/bank_file.hpp"
#include "protocol/json.hpp"
#include "protocol/requests.hpp"
#include "server/replay/paths.hpp"

namespace cued::replay {

std::filesystem::path bankFileOf(const protocol::LoadBank& op, const std::filesystem::path& clientRoot) {
    return resolve(op.root.value_or(clientRoot), op.path);
}

protocol::Message readBankRequest(const protocol::LoadBank& op, const std::filesystem::path& clientRoot) {
    const auto refusal = [](ErrorCode code, std::string message) {
        return protocol::Message::of(protocol::Invalid{"loadBank", code, std::move(message)});
    };
    if (const auto fault = protocol::refusalOfPath(op.path)) return refusal(fault->code(), fault->what());
    const auto file = bankFileOf(op, clientRoot);
    protocol::BankFile read = protocol::readBank(file);
    if (!read.faults.empty()) return refusal(read.faults.front().code, read.faults.front().text(op.path));
    return protocol::Message::of(protocol::ApplyBank{std::move(read.bank), file.parent_path(), file});
}

}  // namespace cued::replay
