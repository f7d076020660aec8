// Run by the build: fits a SOFA file, and writes the fit as C++.
#include <fstream>
#include <iostream>
#include <ranges>

#include "server/assets/head/fit.hpp"

namespace {

template <class Numbers>
void writeNumbers(std::ostream& out, const Numbers& numbers) {
    out << "{{";
    for (const auto& each : numbers) {
        if constexpr (std::ranges::range<decltype(each)>) {
            writeNumbers(out, each);
        } else {
            out << each << ',';
        }
    }
    out << "}},\n";
}

void writeFit(std::ostream& out, const cued::dsp::HeadFit& fit) {
    out << "#include \"server/assets/head/built_in.hpp\"\n"
        << "const cued::dsp::HeadFit cued::assets::builtInFit{\n"
        << std::hexfloat;
    writeNumbers(out, fit.weights);
    writeNumbers(out, fit.leftLagSeconds);
    writeNumbers(out, fit.filters);
    out << "};\n";
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: embed-head HEAD.sofa OUT.cpp\n";
        return 2;
    }
    try {
        const auto fit = cued::assets::fitHead(cued::assets::readSofa(argv[1]));
        std::ofstream out(argv[2]);
        writeFit(out, *fit);
        if (!out.flush()) throw std::runtime_error(std::string("cannot write ") + argv[2]);
    } catch (const std::exception& error) {
        std::cerr << "cannot embed " << argv[1] << ": " << error.what() << '\n';
        return 1;
    }
}
