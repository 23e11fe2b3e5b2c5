#include "everyday/driver/table.hh"
#include "gen/HeldOutSignals.hh"

#include <numbers>

namespace everyday::held_out_signals {
namespace {

using Kernels = HeldOutSignals;

void autocorrelation(int size, int, In<float> signal, int lags, Out<float> result) {
#pragma omp parallel for
    for (int lag = 0; lag < lags; ++lag) {
        float total = 0;
        for (int t = 0; t < size - lag; ++t) total += signal[t] * signal[t + lag];
        result[lag] = total;
    }
}

void decimate(int size, int tap_count, In<float> signal, In<float> taps, int factor,
              Out<float> result) {
#pragma omp parallel for
    for (int i = 0; i <= (size - tap_count) / factor; ++i) {
        float total = 0;
        for (int k = 0; k < tap_count; ++k) total += taps[k] * signal[i * factor + k];
        result[i] = total;
    }
}

void synthesise(int partials, int, In<float> pitches, In<float> levels, int length,
                Out<float> sound) {
#pragma omp parallel for
    for (int t = 0; t < length; ++t) {
        const float time = t / 48000.0F;
        float total = 0;
        for (int i = 0; i < partials; ++i)
            total += levels[i] * std::sin(2 * std::numbers::pi_v<float> * pitches[i] * time);
        sound[t] = total * std::exp(-3 * time);
    }
}

const Family
    family("signals", Part::held_out,
           {
               row(
                   "autocorrelation", "autocorrelation", {30000, 601},
                   [](int size, int lags) { return Inputs(noise(size), lags).to(Floats(lags)); },
                   loops(autocorrelation), &Kernels::autocorrelation),
               row(
                   "decimate", "filtering and keeping one in four", {2000000, 32},
                   [](int size, int taps) {
                       return Inputs(noise(size), noise(taps), 4).to(Floats((size - taps) / 4 + 1));
                   },
                   loops(decimate), &Kernels::decimate),
               row(
                   "synthesise", "sum of sine waves", {32, 48000},
                   [](int partials, int length) {
                       return Inputs(randomised(Floats(partials), 50, 1000), noise(partials),
                                     length)
                           .to(Floats(length));
                   },
                   loops(synthesise), &Kernels::synthesise)
                   .within({1e-3, 1e-3}), // Its angles reach 6,000.
           });

} // namespace
} // namespace everyday::held_out_signals
