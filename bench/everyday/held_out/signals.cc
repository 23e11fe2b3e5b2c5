#include "everyday/driver/table.hh"
#include "gen/HeldOutSignals.hh"

#include <vector>

namespace everyday::held_out_signals {
namespace {

using Kernels = HeldOutSignals;

using Bacon::short2;

void resample(int size, int up, int taps, In<float> signal, In<float> bank, int down,
              Out<float> result) {
#pragma omp parallel for
    for (int period = 0; period < (size - taps) / down; ++period) {
        int start = period * down, phase = 0;
        for (int i = period * up; i < (period + 1) * up; ++i) {
            float total = 0;
            for (int k = 0; k < taps; ++k) total += bank[phase * taps + k] * signal[start + k];
            result[i] = total;
            for (phase += down; phase >= up; phase -= up) ++start;
        }
    }
}

void goertzel(int count, int length, int tone_count, In<float> frames, In<float> tones,
              Out<float> power) {
#pragma omp parallel
    {
        std::vector<float> gains(tone_count), last(tone_count), before(tone_count);
        for (int k = 0; k < tone_count; ++k) gains[k] = 2 * std::cos(tones[k]);
#pragma omp for
        for (int frame = 0; frame < count; ++frame) {
            std::ranges::fill(last, 0);
            std::ranges::fill(before, 0);
            for (int t = 0; t < length; ++t) {
                const float sample = frames[frame * length + t];
#pragma omp simd
                for (int k = 0; k < tone_count; ++k)
                    before[k] = sample + gains[k] * last[k] - before[k];
                last.swap(before);
            }
            for (int k = 0; k < tone_count; ++k)
                power[frame * tone_count + k] =
                    last[k] * last[k] + before[k] * before[k] - gains[k] * last[k] * before[k];
        }
    }
}

void demodulate(int size, In<short2> samples, Out<float> sound) {
#pragma omp parallel for
    for (int i = 0; i < size - 1; ++i) {
        const float ax = samples[i].x, ay = samples[i].y, bx = samples[i + 1].x,
                    by = samples[i + 1].y;
        sound[i] = std::atan2(ax * by - ay * bx, ax * bx + ay * by);
    }
}

void wavelet(int rows, int cols, In<float> signals, Out<float> result) {
    const int pairs = cols / 2;
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* x = signals + row * cols;
        float* out = result + row * cols;
        const auto transform = [=](int i, int next) {
            const float a = x[2 * i], b = x[2 * i + 1], c = x[2 * next], d = x[2 * next + 1];
            out[i] = 0.4829629F * a + 0.8365163F * b + 0.2241439F * c - 0.1294095F * d;
            out[pairs + i] = -0.1294095F * a - 0.2241439F * b + 0.8365163F * c - 0.4829629F * d;
        };
        for (int i = 0; i < pairs - 1; ++i) transform(i, i + 1);
        transform(pairs - 1, 0);
    }
}

auto signal_and_bank(int size, int up, int taps) {
    constexpr int down = 147;
    return Inputs(noise(size), noise(up, taps), down).to(Floats((size - taps) / down * up));
}

auto frames_and_tones(int count, int length, int tones) {
    return Inputs(noise(count, length), randomised(Floats(tones), 0.4, 2.7))
        .to(Floats(count * tones));
}

const Family family(
    "signals", Part::held_out,
    {
        row("resample", "polyphase resampling to 48 kHz", {441000, 160, 32}, signal_and_bank,
            loops(resample), &Kernels::resample),
        row("goertzel", "Goertzel filters on each frame", {2000, 205, 48}, frames_and_tones,
            loops(goertzel), &Kernels::goertzel)
            .within({1e-3, 1e-4}),
        row(
            "demodulate", "FM demodulation of 16-bit pairs", {2048000},
            [](int size) {
                return Inputs(randomised(Array<short2>(size), -2048, 2048)).to(Floats(size - 1));
            },
            loops(demodulate), &Kernels::demodulate)
            .within(rare_outliers),
        row("wavelet", "wavelet step on each row, wrapped", {1500, 4096}, grid_to_grid,
            loops(wavelet), &Kernels::wavelet),
    });

} // namespace
} // namespace everyday::held_out_signals
