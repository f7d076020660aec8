#include "tools/cli/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>

#include "protocol/json.hpp"

namespace cued::cli {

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

void OutputFile::sync() {
    if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0) fail();
}

void OutputFile::close() {
    if (file_.get_deleter()(file_.release()) != 0) fail();
}

void OutputFile::fail() const {
    const std::error_code cause{errno, std::generic_category()};
    throw std::system_error{cause, "cannot write " + protocol::quote(path_.string())};
}

Draft::Draft(const std::filesystem::path& target) : path_{target} {
    if (std::error_code ignored; target == "-" || !is_regular_file(target, ignored)) return;
    // A rename would go round a file's own protection, such as a version-control lock.
    using std::filesystem::perms;
    if ((status(target).permissions() & perms::owner_write) == perms::none ||
        access(target.c_str(), W_OK) != 0)
        throw std::system_error{std::make_error_code(std::errc::permission_denied),
                                protocol::quote(target.native()) + " is read-only"};
    if (is_empty(target)) return;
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
    const bool isNew = !exists(symlink_status(path));
    try {
        Draft draft{path};
        OutputFile file{draft.path()};
        file.write(text);
        file.sync();
        file.close();
        draft.publish();
    } catch (const std::system_error&) {
        if (isNew) unlink(path.c_str());
        throw;
    }
}

}  // namespace cued::cli
