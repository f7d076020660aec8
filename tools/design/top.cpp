#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>

#include "protocol/channel_names.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/session.hpp"
#include "tools/design/top_view.hpp"
#include "tools/design/verbs.hpp"

namespace cued::design {
namespace {

using Clock = cli::Session::Clock;

constexpr std::chrono::milliseconds refreshPeriod{100};
constexpr std::chrono::milliseconds keyPeriod{20};
constexpr std::size_t eventsKept = 50;
constexpr double volumeSteps = 20;

cli::Text summaryOf(protocol::Json event) {
    cli::Text summary{std::string{event.find("event")->string()}};
    const auto add = [&](std::string_view key) {
        const auto value = event.find(key);
        const std::string text = value ? cli::valueText(*value) : "";
        if (!text.empty()) summary.text += ' ' + text;
    };
    for (const std::string_view key : {"change", "cue", "node", "device", "muted", "count"}) add(key);
    if (const auto reason = event.find("reason")) {
        summary.text.append(": ").append(reason->string());
        summary.style = cli::Style::warning;
    }
    return summary;
}

// Has a connection of its own, so that a prompt's is not left with its events.
class Top {
public:
    explicit Top(cli::Session& chooser) : session_{{.socket = chooser.options().socket}} {
        view_.stage = chooser.welcome().stage;
    }

    cli::Exit run() {
        const cli::InterruptScope interruptible;
        Screen screen;
        while (!quitting_ && !cli::interrupted()) {
            attempt([&] { measure(); });
            draw(screen, view_);
            listen(screen, Clock::now() + refreshPeriod);
        }
        if (view_.trouble.empty()) attempt([&] { endSolo(); });
        return view_.trouble.empty() ? cli::Exit::done : cli::Exit::noDaemon;
    }

private:
    void attempt(const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& error) {
            if (!cli::lostDaemon(error)) return note({error.what(), cli::Style::bad});
            session_.close();
            view_.trouble = error.what();
            view_.meters = {};
        }
    }

    void measure() {
        if (session_.descriptor() < 0) {
            const std::vector<std::string> events{"cue:played",  "cue:looped", "cue:stopped",
                                                  "cue:skipped", "asset:*",    "audio:*",
                                                  "device:*",    "stage:*",    "node:*"};
            view_.muted =
                session_.join({.stage = view_.stage, .name = "cuectl top", .events = events}).state.muted;
        }
        view_.meters = session_.ask<protocol::Meters>(protocol::GetMeters{});
        view_.selected = std::min(view_.selected, std::max<std::size_t>(view_.meters.channels.size(), 1) - 1);
        view_.trouble.clear();
        if (view_.solo) muteAllButSolo();
    }

    // Until the deadline, or a key.
    void listen(Screen& screen, Clock::time_point deadline) {
        while (Clock::now() < deadline && !cli::interrupted()) {
            if (const auto key = screen.key()) return attempt([&] { press(*key); });
            // Events are taken in heaps: waking for each would cost a busy game more.
            std::this_thread::sleep_for(keyPeriod);
            if (view_.trouble.empty()) attempt([&] { takeEvents(); });
        }
    }

    void takeEvents() {
        const auto giveUpAt = Clock::now() + refreshPeriod;
        while (Clock::now() < giveUpAt) {
            const auto event = session_.nextEvent({});
            if (!event) return;
            if (const auto* change = event->message.as<AudioMuted>()) view_.muted = change->muted;
            if (event->message.shape != nullptr) note(summaryOf(document_.parse(event->line)));
        }
    }

    // A repeat moves to the front and is counted, so that footsteps do not push out all else.
    void note(cli::Text text) {
        std::size_t times = 1;
        const auto same =
            std::ranges::find(view_.events, text.text, [](const auto& each) { return each.text.text; });
        if (same != view_.events.end()) {
            times += same->times;
            view_.events.erase(same);
        }
        view_.events.push_front({std::move(text), times});
        if (view_.events.size() > eventsKept) view_.events.pop_back();
    }

    void press(char key) {
        if (key == 'q') quitting_ = true;
        if (!view_.trouble.empty()) return;
        if (key == 'M') session_.tell(protocol::SetMuted{view_.muted = !view_.muted});
        if (view_.meters.channels.empty()) return;
        const auto& [name, channel] = view_.meters.channels[view_.selected];
        const auto stepVolume = [&, from = channel.volume](const std::string& of, double steps) {
            change(of,
                   {.volume = std::clamp(std::round(from * volumeSteps + steps) / volumeSteps, 0.0, 1.0)});
        };
        if (key == 'k' && view_.selected > 0) --view_.selected;
        if (key == 'j') ++view_.selected;
        if (key == 'm') change(name, {.muted = !channel.muted});
        if (key == '-') stepVolume(name, -1);
        if (key == '+' || key == '=') stepVolume(name, 1);
        if (key == 's') toggleSolo(name);
    }

    void change(const std::string& channel, const Changes& changes) {
        session_.tell(protocol::Set{.target = {.channel = channel}, .changes = changes});
    }

    void toggleSolo(const std::string& channel) {
        const bool wasSolo = view_.solo == channel;
        endSolo();
        if (!wasSolo) view_.solo = channel;
    }

    // Also channels that appear during the solo.
    void muteAllButSolo() {
        for (auto& [name, channel] : view_.meters.channels) {
            // Muting a parent would silence the solo too, and its children are part of it.
            if (protocol::eitherWithinOther(name, *view_.solo)) continue;
            if (channel.muted || !mutedBySolo_.insert(name).second) continue;
            change(name, {.muted = channel.muted = true});
        }
    }

    void endSolo() {
        view_.solo.reset();
        for (const std::string& name : std::exchange(mutedBySolo_, {})) change(name, {.muted = false});
    }

    cli::Session session_;
    protocol::Document document_;
    TopView view_;
    std::set<std::string> mutedBySolo_;
    bool quitting_ = false;
};

void printMeters(const protocol::Meters& meters) {
    cli::Table channels{{"CHANNEL", "dB", "VOLUME", "VOICES"}};
    for (const auto& [name, channel] : meters.channels) {
        channels.add({name, fmt::format("{:.1f}", channel.levelDb), cli::shortNumber(channel.volume),
                      std::to_string(channel.voices)});
    }
    channels.print();
    cli::print("");
    cli::Table voices{{"VOICE", "dB", "CHANNEL"}};
    for (const auto& voice : meters.voices)
        voices.add({voice.cue, fmt::format("{:.1f}", voice.levelDb), voice.channel});
    voices.print();
}

cli::Exit runTop(const cli::Arguments& arguments, cli::Session& session) {
    if (!arguments.json() && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0)
        return Top{session}.run();
    const auto meters = session.ask<protocol::Meters>(protocol::GetMeters{});
    if (arguments.json()) {
        cli::printJson(protocol::View::of(meters));
    } else {
        printMeters(meters);
    }
    return cli::Exit::done;
}

}  // namespace

cli::Verb topVerb() {
    return {.name = "top",
            .help = "Watch the channels, voices and events of a running game",
            .example = "top",
            .run = runTop,
            .details =
                "Up and down choose a channel; m mutes it, s solos it, and - and + change its volume. M "
                "mutes the stage, and q quits, which ends a solo. Off a terminal, or with --json, it prints "
                "one reading."};
}

}  // namespace cued::design
