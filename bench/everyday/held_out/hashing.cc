#include "everyday/driver/table.hh"
#include "gen/HeldOutHashing.hh"

namespace everyday::held_out_hashing {
namespace {

using Kernels = HeldOutHashing;

using Word = std::uint32_t;

void crc(int count, int length, In<Byte> packets, In<Word> table, Out<Word> sums) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        Word sum = 0xffffffff;
        for (int k = 0; k < length; ++k)
            sum = table[(sum ^ packets[i * length + k]) & 0xff] ^ sum >> 8;
        sums[i] = ~sum;
    }
}

void min_hash(int count, int length, In<Word> sets, int functions, Out<Word> signatures) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i)
        for (int f = 0; f < functions; ++f) {
            const std::uint64_t multiplier = 0x9e3779b97f4a7c15 * (2 * f + 1);
            Word least = 0xffffffff;
            for (int k = 0; k < length; ++k)
                least = std::min<Word>(least, sets[i * length + k] * multiplier >> 32);
            signatures[i * functions + f] = least;
        }
}

auto packets_and_table(int count, int length) {
    Array<Word> table(256);
    for (int byte = 0; byte < 256; ++byte) {
        Word entry = byte;
        for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
        table.set(byte, entry);
    }
    return Inputs(grey_picture(count, length), table).to(Array<Word>(count));
}

const Family family("hashing", Part::held_out,
                    {
                        row("crc", "CRC-32 of each packet", {1000, 1500}, packets_and_table,
                            loops(crc), &Kernels::crc),
                        row(
                            "min_hash", "64 MinHash values of each set", {500, 200},
                            [](int count, int length) {
                                return Inputs(randomised(Array2D<Word>(count, length), 0, 0x1p32),
                                              64)
                                    .to(Array<Word>(count * 64));
                            },
                            loops(min_hash), &Kernels::min_hash),
                    });

} // namespace
} // namespace everyday::held_out_hashing
