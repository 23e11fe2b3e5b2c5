#include "gen/Signals.hh"
#include "everyday/driver/table.hh"

#include <numbers>

namespace everyday::signals {
namespace {

void fir(int size, int tap_count, In<float> signal, In<float> taps, Out<float> result) {
    constexpr int block = 1024; // Small enough to stay in the first cache.
    const int count = size - tap_count + 1;
#pragma omp parallel for
    for (int start = 0; start < count; start += block) {
        const int end = std::min(start + block, count);
        std::fill(result + start, result + end, 0);
        for (int k = 0; k < tap_count; ++k)
            for (int i = start; i < end; ++i) result[i] += taps[k] * signal[i + k];
    }
}

void fourier(int size, In<float> signal, Out<float2> spectrum) {
#pragma omp parallel for
    for (int k = 0; k < size; ++k) {
        const float step = -2 * std::numbers::pi_v<float> * k / size;
        float real = 0, imaginary = 0;
        // In one loop, GCC would call sincosf, which it cannot vectorise.
        for (int t = 0; t < size; ++t) real += signal[t] * std::cos(step * t);
        for (int t = 0; t < size; ++t) imaginary += signal[t] * std::sin(step * t);
        spectrum[k] = {real, imaginary};
    }
}

void biquad(int channels, int length, In<float> input, Out<float> output) {
#pragma omp parallel for
    for (int channel = 0; channel < channels; ++channel) {
        float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
        for (int i = channel * length; i < (channel + 1) * length; ++i) {
            output[i] = 0.0675F * input[i] + 0.135F * x1 + 0.0675F * x2 + 1.143F * y1 - 0.413F * y2;
            x2 = x1;
            x1 = input[i];
            y2 = y1;
            y1 = output[i];
        }
    }
}

float2 times(const float2& a, const float2& b) {
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

void complex_product(int size, In<float2> a, In<float2> b, Out<float2> result) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) result[i] = times(a[i], b[i]);
}

void butterflies(int size, int span, In<float2> input, In<float2> twiddles, Out<float2> output) {
#pragma omp parallel for
    for (int start = 0; start < size; start += 2 * span)
        for (int i = start; i < start + span; ++i) {
            const float2 turned = times(input[i + span], twiddles[i - start]);
            output[i] = {input[i].x + turned.x, input[i].y + turned.y};
            output[i + span] = {input[i].x - turned.x, input[i].y - turned.y};
        }
}

void mix_tracks(int count, int length, In<short> tracks, In<int> volumes, Out<short> mixed) {
    constexpr int block = 1024;
#pragma omp parallel for
    for (int start = 0; start < length; start += block) {
        const int width = std::min(block, length - start);
        int totals[block] = {};
        for (int track = 0; track < count; ++track)
            for (int i = 0; i < width; ++i)
                totals[i] += tracks[track * length + start + i] * volumes[track];
        for (int i = 0; i < width; ++i)
            mixed[start + i] = std::min(std::max(totals[i] / 256, -32768), 32767);
    }
}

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

auto two_complex_signals(int size, int other_size) {
    return Inputs(randomised(Array<float2>(size)), randomised(Array<float2>(other_size)))
        .to(Array<float2>(size));
}

const Family family(
    "signals", Part::tuning,
    {
        row(
            "fir", "FIR filter", {441000, 63},
            [](int size, int taps) {
                return Inputs(noise(size), noise(taps)).to(Floats(size - taps + 1));
            },
            loops(fir), &Signals::fir, spelling("loop over the signal", &Signals::fir_over_signal),
            spelling("size_t indices", &Signals::fir_with_size_t)),
        row(
            "fourier", "direct Fourier transform", {1000},
            [](int size) { return Inputs(noise(size)).to(Array<float2>(size)); }, loops(fourier),
            &Signals::fourier)
            .within({2e-3, 1e-3}), // Its angles reach 6,000.
        row("biquad", "recursive filter on each channel", {64, 12000}, grid_to_grid, loops(biquad),
            &Signals::biquad),
        row(
            "complex_product", "complex product", {1000000},
            [](int size) { return two_complex_signals(size, size); }, loops(complex_product),
            &Signals::complex_product),
        row("butterflies", "one pass of an FFT", {1 << 20, 256}, two_complex_signals,
            loops(butterflies), &Signals::butterflies),
        row(
            "mix_tracks", "mixing 16-bit tracks", {6, 1323000},
            [](int count, int length) {
                return Inputs(randomised(Array2D<short>(count, length), -32768, 32768),
                              indices(count, 256))
                    .to(Array<short>(length));
            },
            loops(mix_tracks), &Signals::mix_tracks),
        row(
            "autocorrelation", "autocorrelation", {30000, 601},
            [](int size, int lags) { return Inputs(noise(size), lags).to(Floats(lags)); },
            loops(autocorrelation), &Signals::autocorrelation),
        row(
            "decimate", "filtering and keeping one in four", {2000000, 32},
            [](int size, int taps) {
                return Inputs(noise(size), noise(taps), 4).to(Floats((size - taps) / 4 + 1));
            },
            loops(decimate), &Signals::decimate),
        row(
            "synthesise", "sum of sine waves", {32, 48000},
            [](int partials, int length) {
                return Inputs(randomised(Floats(partials), 50, 1000), noise(partials), length)
                    .to(Floats(length));
            },
            loops(synthesise), &Signals::synthesise)
            .within({1e-3, 1e-3}), // Its angles reach 6,000.
    });

} // namespace
} // namespace everyday::signals
