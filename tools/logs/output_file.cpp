#include "tools/logs/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "protocol/json.hpp"
#include "server/replay/paths.hpp"

namespace cued::logs {

OutputFile::OutputFile(std::filesystem::path path) : path_{std::move(path)}, file_{nullptr, std::fclose} {
    if (path_ == "-") {
        file_ = {stdout, std::fflush};
    } else {
        file_.reset(std::fopen(path_.c_str(), "we"));
    }
    if (!file_) fail();
}

void OutputFile::write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void OutputFile::close() {
    if (file_.get_deleter()(file_.release()) != 0) fail();
}

void OutputFile::fail() const {
    const std::error_code cause{errno, std::generic_category()};
    throw std::system_error{cause, "cannot write " + protocol::quote(path_.string())};
}

Draft::Draft(const std::filesystem::path& target) : path_{target} {
    if (target == "-" || !replay::holdsData(target)) return;
    // A rename would get past the file's being read-only.
    if (access(target.c_str(), W_OK) != 0) return;
    replaces_ = std::filesystem::canonical(target);
    path_ = fmt::format("{}.{}.part", replaces_->string(), getpid());
}

Draft::~Draft() {
    std::error_code ignored;
    if (replaces_) std::filesystem::remove(path_, ignored);
}

void Draft::publish() {
    if (!replaces_) return;
    std::filesystem::permissions(path_, std::filesystem::status(*replaces_).permissions());
    std::filesystem::rename(path_, *replaces_);
    replaces_.reset();
}

void writeFile(const std::filesystem::path& path, std::string_view text) {
    OutputFile file{path};
    file.write(text);
    file.close();
}

void replaceFile(const std::filesystem::path& path, std::string_view text) {
    const std::filesystem::path draft = path.string() + ".new";
    writeFile(draft, text);
    std::filesystem::rename(draft, path);
}

}  // namespace cued::logs
