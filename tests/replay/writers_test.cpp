#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "server/replay/spool.hpp"
#include "server/replay/wav_writer.hpp"
#include "tests/replay/logs.hpp"

namespace cued::test {

TEST_CASE("a WAV holds its samples less the skipped frames, and no time of day") {
    const TempDir folder;
    for (const int channels : {1, 2, 6, 8}) {
        const Samples samples = noise(2, std::size_t{100} * channels);
        replay::WavWriter writer{folder / "out.wav", 44100, channels, 10};
        writer.write(View{samples}.first(std::size_t{4} * channels));
        writer.write(View{samples}.subspan(std::size_t{4} * channels));
        writer.close();

        Audio expected{std::vector<Samples>(channels), 44100};
        expected.append(View{samples}.subspan(std::size_t{10} * channels));
        CHECK((readSound(folder / "out.wav") == expected));
        const std::string bytes = readText(folder / "out.wav");
        CHECK(bytes.starts_with("RIFF"));
        CHECK(bytes.find("PEAK") == std::string::npos);
    }
    CHECK_THROWS_WITH(replay::WavWriter(folder / "no/out.wav", 48000, 2), doctest::Contains("no/out.wav"));
}

TEST_CASE("a disk that has stalled holds up no one, and loses nothing once it is back") {
    const TempDir folder;
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    std::promise<std::optional<std::string>> ended;
    replay::Spool spool{folder / "pipe", [] { return "first\n"; },
                        [&](const auto& fault) { ended.set_value(fault); }};
    const std::string farMoreThanAPipeHolds(std::size_t{4} << 20, 'x');
    spool.append(farMoreThanAPipeHolds);
    spool.append("last\n");
    spool.close();

    fcntl(reader, F_SETFL, 0);
    std::string received;
    std::string part(65536, '\0');
    for (ssize_t size = 0; (size = read(reader, part.data(), part.size())) > 0;)
        received.append(part, 0, size);
    close(reader);
    CHECK((received == "first\n" + farMoreThanAPipeHolds + "last\n"));
    CHECK(!ended.get_future().get());
}

}  // namespace cued::test
