#include "common/CommandLine.hh"
#include "gen/CrossCorrelation.hh"

#include <iostream>
#include <random>

int main(int argc, char** argv) {
    int length = 200'000;
    int delay = 1234;
    int max_lag = 2000;
    float noise = 10;
    return examples::run(
        argc, argv, "Buries an echo of a signal in noise, and finds its delay.",
        {{"length", &length, "samples in each signal"},
         {"delay", &delay, "of the echo, in samples", 0},
         {"max-lag", &max_lag, "how far to search, either way", 0},
         {"noise", &noise, "how many times louder than the echo it is"}},
        [&] {
            Bacon::Array<float> sent(length);
            Bacon::Array<float> heard(length);
            std::mt19937 engine;
            std::normal_distribution<float> normal;
            for (float& sample : sent) sample = normal(engine);
            for (int t = 0; t < length; ++t)
                heard.set(t, noise * normal(engine) + (t < delay ? 0 : sent.get(t - delay)));

            CrossCorrelation kernels;
            const auto peak = kernels.highest(kernels.correlate(sent, heard, max_lag), max_lag);
            std::cout << "The best lag is " << peak.lag << ", scoring " << peak.score << '\n';
        });
}
