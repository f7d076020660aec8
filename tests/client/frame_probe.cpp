// Makes a frame's calls with allocation counted and system calls forbidden. Usage: frame-probe SOCKET
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <cued/client.hpp>

namespace {

thread_local int allocations = 0;
volatile std::sig_atomic_t systemCalls = 0;

// From here on, each of this thread's system calls is counted instead of made, bar those it needs to end.
bool trapSystemCalls() {
    std::signal(SIGSYS, [](int) { systemCalls = systemCalls + 1; });
    std::array<sock_filter, 5> filter{{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog program{filter.size(), filter.data()};
    return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace

void* operator new(std::size_t size) {
    ++allocations;
    return std::malloc(size);
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

// Exits with 0 if there was neither, plus 1 for an allocation and 2 for a system call.
int main(int argc, char** argv) try {
    constexpr const char* cue = "sounds/a name too long for a small string.ogg";
    cued::Client audio{{.stage = "probe", .socket = argv[argc - 1], .daemon = cued::DaemonUse::existing}};
    audio.define(cue, {.freq = 100, .durationMs = 10});
    const cued::Voice voice = audio.start(cue, {.at = {0, 0, 0}, .loop = true, .virtualize = false});
    const cued::Source source = audio.addSource();
    const auto makeCalls = [&] {
        audio.poll();
        audio.setListener({.at = {1, 2, 3}});
        audio.play(cue, {.at = {1, 2, 3}, .channel = "ui", .volume = 0.5});
        audio.play(cue, {.fadeInMs = 5, .spatial = {.maxDistance = 10}});
        audio.place(cue, {1, 2, 3});
        voice.setPosition({1, 2, 3}).setVolume(0).setSpeed(2);
        source.setPosition({1, 2, 3}).play(cue);
    };
    makeCalls();
    // Once the one-shots are over the library's thread has no news to take in, and so never holds the lock.
    while (audio.stats().get().voices > 1) std::this_thread::yield();
    audio.sync();
    std::this_thread::sleep_for(std::chrono::milliseconds{100});

    const auto frame = audio.frame(0);
    if (!trapSystemCalls()) return 4;
    allocations = 0;
    for (int i = 0; i < 200; ++i) makeCalls();
    ::syscall(SYS_exit_group, (allocations > 0 ? 1 : 0) + (systemCalls > 0 ? 2 : 0));
} catch (const std::exception& error) {
    std::puts(error.what());
    return 8;
}
