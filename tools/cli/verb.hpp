#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// A verb is plain data. The parser, --help, completion and the manual page are all derived from it.
namespace cued::cli {

class Session;

enum class Exit : std::uint8_t {
    done,
    refused,  // or an assertion failed
    usage,    // or unreadable input
    noDaemon,
};

// Ends a verb with a message on stderr. A verb may also let a cued::Error out, which is `refused` unless it
// says that there is no daemon; any other exception is `usage`.
class Failure : public std::runtime_error {
public:
    Failure(Exit status, const std::string& message) : std::runtime_error{message}, status_{status} {}
    Exit status() const { return status_; }

private:
    Exit status_;
};

// What Tab offers for a value, beside its `choices`.
enum class Offer : std::uint8_t { nothing, file, folder, cue, cueOrFile, channel, stage, device, verb };

struct Parameter {
    std::string name;   // kebab-case, without dashes in front
    std::string value;  // as help shows it: "FILE". A flag without one is a switch, and also has --no-NAME.
    std::string help;
    Offer offer = Offer::nothing;
    std::vector<std::string> choices;
    bool required = false;
    bool repeats = false;
};

// What was typed, by parameter name. The typed getters throw a usage Failure that names the flag.
class Arguments {
public:
    void add(const std::string& name, std::string value);

    bool has(std::string_view name) const { return !all(name).empty(); }
    std::span<const std::string> all(std::string_view name) const;
    std::optional<std::string> text(std::string_view name) const;
    bool isOn(std::string_view name) const;
    std::optional<double> number(std::string_view name) const;
    std::optional<std::int64_t> integer(std::string_view name) const;
    // Typed as 250, 250ms, 1.5s or 2m.
    std::optional<double> durationMs(std::string_view name) const;
    // Every verb takes --json.
    bool json() const { return isOn("json"); }

private:
    std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

struct Verb {
    std::string name;     // two words for one of a family: "bank load"
    std::string help;     // one line
    std::string example;  // without "cuectl " in front
    // A positional may share its name with a flag, and is then another way to give it.
    std::vector<Parameter> positionals;
    std::vector<Parameter> flags;
    std::function<Exit(const Arguments&, Session&)> run;
    bool startsDaemon = false;      // if none is running when it first uses its session
    std::string details;            // a paragraph for --help and the manual page
    bool sharesConnection = false;  // at the prompt, where one line's handles are the next line's
};

// One of these takes the place of the verb that an op of the same name would get.
std::vector<Verb> logVerbs();
std::vector<Verb> designVerbs();

}  // namespace cued::cli
