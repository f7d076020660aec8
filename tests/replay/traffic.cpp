#include "tests/replay/traffic.hpp"

#include <random>
#include <thread>

#include "protocol/base64.hpp"

namespace cued::test {
namespace {

// Each $ and its letter is filled in at random.
constexpr std::string_view requests[] = {
    R"({"op":"define","cue":$c,"spec":{"wave":"sawtooth","freq":$h,"freqTo":$h,"durationMs":$m},"options":$o})",
    R"({"op":"load","cue":$c,"path":$f,"options":$o,"id":$n})",
    R"({"op":"load","cue":$c,"path":"long.wav","root":"sounds","options":{"stream":true}})",
    R"({"op":"register","cue":"memory","rate":22050,"channels":1,"data":"$b"})",
    R"({"op":"play","cue":"memory"})",
    R"({"op":"play","cue":$c})",
    R"({"op":"play","cue":$c,"at":$p,"volume":$u})",
    R"({"op":"play","cue":$c,"at":$p,"delayMs":$m,"channel":"music"})",
    R"({"op":"play","oneOf":["a","b","c"],"speed":1.3,"reverb":$u})",
    R"({"op":"play","cue":$c,"voice":$n,"at":$p,"id":"p"})",
    R"({"op":"play","cue":$c,"voice":$n,"loop":true,"at":$p,"offsetMs":$m})",
    R"({"op":"play","cue":$c,"once":true})",
    R"({"op":"loop","cue":$c,"at":$p,"fadeInMs":$m})",
    R"({"op":"place","cue":$c,"at":$p})",
    R"({"op":"stop","cue":$c})",
    R"({"op":"stop","voice":$n,"fadeMs":$m})",
    R"({"op":"set","voice":$n,"at":$p,"volume":$u,"lowpassHz":$h})",
    R"({"op":"set","channel":"music","volume":$u,"paused":$r})",
    R"({"op":"fade","voice":$n,"to":0,"durationMs":$m,"stop":true,"easing":"inOutSine"})",
    R"({"op":"crossfade","from":{"cue":$c},"cue":$c,"durationMs":$m})",
    R"({"op":"acquire","request":$n,"cue":$c,"loop":true})",
    R"({"op":"release","request":$n,"fadeOutMs":$m})",
    R"({"op":"source","source":$n,"at":$p})",
    R"({"op":"play","cue":$c,"source":$n})",
    R"({"op":"node","node":"wind","cue":$c,"rows":[$p,$p]})",
    R"({"op":"listener","at":$p})",
    R"({"op":"setMuted","muted":$r})",
    R"({"op":"configure","voiceBudget":$n,"loopVirtualizationDelayMs":$m})",
    R"({"op":"tick","timeScale":1.$n})",
    R"({"op":"get","voice":$n,"id":1})",
    R"({"op":"sync","id":2})",
    R"({"op":"batch","ops":[{"op":"play","cue":$c,"id":3},{"op":"play","volume":7},{"op":"stop","cue":$c}]})",
    R"({"op":"play","cue":)",
    R"({"op":"close"})",
};

class Improviser {
public:
    explicit Improviser(unsigned seed) : random_{seed} {}

    int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

    std::string fill(std::string_view form) {
        std::string line;
        for (std::size_t i = 0; i < form.size(); ++i)
            line += form[i] == '$' ? valueFor(form[++i]) : std::string{form[i]};
        return line;
    }

private:
    std::string pick(std::initializer_list<std::string_view> forms) {
        return fill(forms.begin()[below(forms.size())]);
    }

    std::string valueFor(char letter) {
        switch (letter) {
            case 'c':
                return pick({R"("a")", R"("b")", R"("c")", R"("d")"});
            case 'f':
                return pick({R"("sounds/short.wav")", R"("sounds/long.wav")", R"("sounds/absent.wav")",
                             R"("../up.wav")"});
            case 'o':
                return pick({R"({"maxInstances":2,"pitchVariation":3})",
                             R"({"cooldownMs":$m,"volumeVariation":$u})",
                             R"({"maxInstances":3,"steal":"quietest"})"});
            case 'p':
                return fill("[$x,$x,$x]");
            case 'r':
                return pick({"true", "false", "false", "false"});
            case 'x':
                return std::to_string((below(8000) - 4000) / 999.0);
            case 'u':
                return std::to_string(below(1000) / 999.0);
            case 'h':
                return std::to_string(100 + below(3000));
            case 'm':
                return std::to_string(1 + below(300));
            case 'n':
                return std::to_string(1 + below(8));
            default:
                return noiseBytes();
        }
    }

    std::string noiseBytes() {
        const Samples samples = noise(0.2, 500, random_());
        std::string text;
        protocol::encodeBase64(
            text, {reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)});
        return text;
    }

    std::mt19937 random_;
};

}  // namespace

void writeTrafficSounds(const std::filesystem::path& folder) {
    std::filesystem::create_directory(folder / "sounds");
    writeSound(folder / "sounds/short.wav", {{noise(0.3, 4000)}});
    writeSound(folder / "sounds/long.wav", {{noise(0.2, 90'000, 2), noise(0.2, 90'000, 3)}, 44'100});
}

void sendRandomTraffic(const Daemon& daemon, const std::string& stage, unsigned seed,
                       std::chrono::milliseconds length) {
    Improviser improviser{seed};
    const auto end = std::chrono::steady_clock::now() + length;
    while (std::chrono::steady_clock::now() < end) {
        Connection game = daemon.connect();
        if (stage != "default")
            game.send(improviser.fill(R"({"op":"hello","lingerMs":$n,"stage":")") + stage + "\"}");
        for (int i = 0; i < 4; ++i) game.send(improviser.fill(requests[0]));
        for (int left = 100 + improviser.below(400); left > 0 && std::chrono::steady_clock::now() < end;
             --left) {
            game.send(improviser.fill(requests[improviser.below(std::size(requests))]));
            std::this_thread::sleep_for(std::chrono::microseconds{improviser.below(4000)});
        }
        game.must(R"({"op":"state"})");
        std::this_thread::sleep_for(std::chrono::milliseconds{improviser.below(30)});
    }
}

}  // namespace cued::test
