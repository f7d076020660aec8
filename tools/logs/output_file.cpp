#include "tools/logs/output_file.hpp"

#include <system_error>

#include "protocol/json.hpp"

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

void replaceFile(const std::filesystem::path& path, std::string_view text) {
    const std::filesystem::path draft = path.string() + ".new";
    OutputFile file{draft};
    file.write(text);
    file.close();
    std::filesystem::rename(draft, path);
}

}  // namespace cued::logs
