#include "common/CommandLine.hh"
#include "gen/Histogram.hh"

#include <algorithm>
#include <cstdio>
#include <random>

int main(int argc, char** argv) {
    int samples = 1'000'000;
    int bin_count = 24;
    return examples::run(
        argc, argv, "Draws the histogram of samples of a gamma distribution.",
        {{"samples", &samples, "how many values to draw", 2},
         {"bins", &bin_count, "how many bins"}},
        [&] {
            Bacon::Array<float> values(samples);
            std::mt19937 engine;
            std::gamma_distribution<float> distribution(6);
            for (float& value : values) value = distribution(engine);

            Histogram kernels;
            const Histogram::Interval span = kernels.span(values);
            const Bacon::Array bins = kernels.histogram(values, span, bin_count);

            const long fullest = *std::max_element(bins.begin(), bins.end());
            for (int bin = 0; bin < bin_count; ++bin)
                std::printf("%6.2f %9d %s\n", span.low + (span.high - span.low) * bin / bin_count,
                            bins.get(bin), std::string(60L * bins.get(bin) / fullest, '#').c_str());
        });
}
