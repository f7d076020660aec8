#include "server/daemon/state/stage_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>

#include "protocol/wire.hpp"
#include "server/daemon/log.hpp"
#include "server/daemon/system_error.hpp"
#include "server/engine/inputs.hpp"

namespace cued::daemon {
namespace {

constexpr int savedVersion = 1;

std::string stageNamedIn(protocol::Document& document, const std::string& line) {
    const protocol::Json header = document.parse(line);
    const auto version = header.find("saved");
    const auto stage = header.find("stage");
    if (!version || !stage || stage->string().empty()) throw std::runtime_error("it is not a saved stage");
    if (version->number() != savedVersion) {
        throw std::runtime_error("its format is version " + protocol::numberText(version->number()));
    }
    return std::string{stage->string()};
}

protocol::Message requestIn(protocol::Document& document, const std::string& line) {
    protocol::Message request = protocol::readRequest(document.parse(line), {}, engine::inputOps()).body;
    if (const auto* invalid = request.as<protocol::Invalid>()) throw Error{invalid->code, invalid->message};
    return request;
}

void setAside(const std::filesystem::path& path, const std::string& fault) {
    const std::string aside = path.native() + ".damaged";
    std::error_code ignored;
    std::filesystem::rename(path, aside, ignored);
    logWarning("saved state is damaged, and was set aside as " + aside + ": " + fault);
}

}  // namespace

std::filesystem::path stageFilePath(const std::filesystem::path& folder, std::string_view stage,
                                    std::string_view extension) {
    // FNV-1a, since std::hash may change between builds.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : stage) hash = (hash ^ byte) * 0x100000001b3;
    std::string name;
    for (const unsigned char byte : stage.substr(0, 40))
        name += std::isalnum(byte) != 0 ? static_cast<char>(byte) : '_';
    return folder / name.append("-").append(std::to_string(hash)).append(extension);
}

void appendRequestLine(std::string& lines, protocol::View request) {
    protocol::writeRequest(lines, request);
    lines += '\n';
}

std::optional<SavedStage> readStageFile(const std::filesystem::path& path) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
    std::ifstream file{path, std::ios::binary};
    protocol::Document document;
    std::string line;
    std::getline(file, line);
    SavedStage saved;
    try {
        saved.stage = stageNamedIn(document, line);
    } catch (const std::runtime_error& error) {
        setAside(path, error.what());
        return std::nullopt;
    }
    std::string fault;
    for (int number = 2; std::getline(file, line); ++number) {
        try {
            saved.requests.push_back(requestIn(document, line));
        } catch (const Error& error) {
            if (fault.empty()) fault = "line " + std::to_string(number) + ": " + error.what();
        }
    }
    if (!fault.empty()) setAside(path, fault);
    return saved;
}

link::Descriptor writeStageFile(const std::filesystem::path& path, std::string_view stage,
                                std::string_view lines) {
    const std::filesystem::path draft = path.native() + ".new";
    link::Descriptor file{
        open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)};
    if (!file) throwCannot("write", draft);
    appendToStageFile(
        file, draft,
        "{\"saved\":" + std::to_string(savedVersion) + ",\"stage\":" + protocol::quote(stage) + "}\n");
    appendToStageFile(file, draft, lines);
    std::filesystem::rename(draft, path);
    return file;
}

void appendToStageFile(const link::Descriptor& file, const std::filesystem::path& path,
                       std::string_view lines) {
    while (!lines.empty()) {
        const ssize_t written = write(file.get(), lines.data(), lines.size());
        if (written < 0) throwCannot("write", path);
        lines.remove_prefix(static_cast<std::size_t>(written));
    }
}

}  // namespace cued::daemon
