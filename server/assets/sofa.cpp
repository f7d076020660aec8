#include "server/assets/sofa.hpp"

#include <stdexcept>

#include "server/assets/head/built_in.hpp"
#include "server/assets/head/fit.hpp"

namespace cued::assets {

std::shared_ptr<const dsp::Head> builtInHead(int rate) {
    const std::shared_ptr<const dsp::HeadFit> unowned(std::shared_ptr<void>(), &builtInFit);
    return std::make_shared<dsp::Head>(unowned, rate);
}

std::shared_ptr<const dsp::Head> loadHead(const std::filesystem::path& sofa, int rate) {
    try {
        return std::make_shared<dsp::Head>(fitHead(readSofa(sofa)), rate);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot use " + sofa.string() + " as a head: " + error.what());
    }
}

}  // namespace cued::assets
