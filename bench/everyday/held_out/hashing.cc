#include "everyday/driver/table.hh"
#include "gen/HeldOutHashing.hh"

#include <bit>

namespace everyday::held_out_hashing {
namespace {

using Kernels = HeldOutHashing;

using Word = std::uint32_t;
using Words = Array<Word>;

[[gnu::always_inline]] inline void quarter_round(Word& a, Word& b, Word& c, Word& d) {
    a += b;
    d = std::rotl(d ^ a, 16);
    c += d;
    b = std::rotl(b ^ c, 12);
    a += b;
    d = std::rotl(d ^ a, 8);
    c += d;
    b = std::rotl(b ^ c, 7);
}

// Several blocks go through the rounds side by side.
void chacha(int blocks, In<Word> state, In<Word> message, Out<Word> cipher) {
    constexpr int lanes = 16;
#pragma omp parallel for
    for (int first = 0; first < blocks; first += lanes) {
        Word x[16][lanes];
        for (int i = 0; i < 16; ++i) std::fill_n(x[i], lanes, state[i]);
        for (int n = 0; n < lanes; ++n) x[12][n] += first + n;
        for (int pass = 0; pass < 10; ++pass)
#pragma omp simd
            for (int n = 0; n < lanes; ++n) {
                quarter_round(x[0][n], x[4][n], x[8][n], x[12][n]);
                quarter_round(x[1][n], x[5][n], x[9][n], x[13][n]);
                quarter_round(x[2][n], x[6][n], x[10][n], x[14][n]);
                quarter_round(x[3][n], x[7][n], x[11][n], x[15][n]);
                quarter_round(x[0][n], x[5][n], x[10][n], x[15][n]);
                quarter_round(x[1][n], x[6][n], x[11][n], x[12][n]);
                quarter_round(x[2][n], x[7][n], x[8][n], x[13][n]);
                quarter_round(x[3][n], x[4][n], x[9][n], x[14][n]);
            }
        for (int n = 0; n < lanes; ++n) x[12][n] += first + n;
        for (int n = 0; n < std::min(lanes, blocks - first); ++n)
            for (int i = 0; i < 16; ++i)
                cipher[(first + n) * 16 + i] = message[(first + n) * 16 + i] ^ (x[i][n] + state[i]);
    }
}

std::uint64_t split_mix(std::uint64_t h) {
    h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9;
    h = (h ^ h >> 27) * 0x94d049bb133111eb;
    return h ^ h >> 31;
}

Word probed_bit(std::uint64_t hash, int probe, Word bits) {
    const Word first = hash, stride = hash >> 32;
    return (first + probe * stride) % bits;
}

void bloom_filter(int words, int count, In<Word> filter, In<std::uint64_t> keys, int probes,
                  Out<Byte> found) {
#pragma omp parallel for
    for (int n = 0; n < count; ++n) {
        const std::uint64_t hash = split_mix(keys[n]);
        bool present = true;
        for (int i = 0; i < probes && present; ++i) {
            const Word bit = probed_bit(hash, i, 32 * words);
            present = filter[bit / 32] >> bit % 32 & 1;
        }
        found[n] = present;
    }
}

Word spread(float coordinate) {
    Word v = static_cast<int>(std::min(std::max(coordinate * 1024, 0.0F), 1023.0F));
    v = (v | v << 16) & 0x030000ff;
    v = (v | v << 8) & 0x0300f00f;
    v = (v | v << 4) & 0x030c30c3;
    return (v | v << 2) & 0x09249249;
}

void morton_codes(int count, In<float3> points, Out<Word> codes) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i)
        codes[i] = spread(points[i].x) << 2 | spread(points[i].y) << 1 | spread(points[i].z);
}

auto state_and_message(int blocks) {
    return Inputs(randomised(Words(16), 0, 0x1p32),
                  randomised(Array2D<Word>(blocks, 16), 0, 0x1p32))
        .to(Words(blocks * 16));
}

// The filter has ten bits for each key, and holds a quarter of those that are sought.
auto filter_and_keys(int words, int count) {
    constexpr int probes = 7;
    const int held = words * 32 / 10;
    Words filter(words);
    for (int key = 0; key < held; ++key)
        for (int i = 0; i < probes; ++i) {
            const Word bit = probed_bit(split_mix(key), i, 32 * words);
            filter.ptr()[bit / 32] |= Word{1} << bit % 32;
        }
    return Inputs(filter, randomised(Array<std::uint64_t>(count), 0, 4 * held), probes)
        .to(Bytes(count));
}

const Family
    family("hashing", Part::held_out,
           {
               row("chacha", "ChaCha20 encryption", {65536}, state_and_message, loops(chacha),
                   &Kernels::chacha),
               row("bloom_filter", "querying a Bloom filter", {93751, 200000}, filter_and_keys,
                   loops(bloom_filter), &Kernels::bloom_filter),
               row(
                   "morton_codes", "Morton codes of points", {2000003},
                   [](int count) {
                       return Inputs(randomised(Array<float3>(count), 0, 1)).to(Words(count));
                   },
                   loops(morton_codes), &Kernels::morton_codes),
           });

} // namespace
} // namespace everyday::held_out_hashing
