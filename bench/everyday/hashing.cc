#include "gen/Hashing.hh"
#include "everyday/driver/table.hh"

#include <bit>

namespace everyday::hashing {
namespace {

using Word = std::uint32_t;
using Words = Array<Word>;

Word scrambled(Word h) {
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    return h ^ h >> 16;
}

void hash_keys(int count, In<Word> keys, Out<Word> hashes) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) hashes[i] = scrambled(keys[i]);
}

void hash_records(int count, int length, In<Byte> records, Out<Word> hashes) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        Word hash = 2166136261;
        for (int k = 0; k < length; ++k) hash = (hash ^ records[i * length + k]) * 16777619;
        hashes[i] = hash;
    }
}

int slot_for(const Word* table, int size, Word key) {
    int slot = scrambled(key) % size;
    while (table[slot] != 0 && table[slot] != key) slot = slot + 1 == size ? 0 : slot + 1;
    return slot;
}

void look_up(int size, int count, In<Word> table, In<Word> keys, Out<int> slots) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        const int slot = slot_for(table, size, keys[i]);
        slots[i] = table[slot] == 0 ? -1 : slot;
    }
}

void nearest_hamming(int count, int known_count, int words, In<std::uint64_t> queries,
                     In<std::uint64_t> known, Out<int> fewest) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        int best = 64 * words;
        for (int j = 0; j < known_count; ++j) {
            int bits = 0;
            for (int word = 0; word < words; ++word)
                bits += std::popcount(queries[i * words + word] ^ known[j * words + word]);
            best = std::min(best, bits);
        }
        fewest[i] = best;
    }
}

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

// The table is half full, and half of the keys that are sought are in it.
auto table_and_keys(int size, int count) {
    Words table(size);
    for (int key = 1; key <= size / 2; ++key) table.set(slot_for(table.ptr(), size, key), key);
    return Inputs(table, randomised(Words(count), 1, size)).to(Ints(count));
}

Array2D<std::uint64_t> descriptors(int count, int words) {
    Array2D<std::uint64_t> bits(count, words);
    const auto half = [] { return static_cast<std::uint64_t>(random_in(0, 0x1p32)); };
    for (std::uint64_t& word : bits) word = half() << 32;
    for (std::uint64_t& word : bits) word |= half();
    return bits;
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

const Family family(
    "hashing", Part::tuning,
    {
        row(
            "hash_keys", "hashing integers", {3000000},
            [](int count) { return Inputs(randomised(Words(count), 0, 0x1p32)).to(Words(count)); },
            loops(hash_keys), &Hashing::hash_keys),
        row(
            "hash_records", "FNV-1a of each record", {50000, 60},
            [](int count, int length) {
                return Inputs(grey_picture(count, length)).to(Words(count));
            },
            loops(hash_records), &Hashing::hash_records),
        row("look_up", "probing a hash table", {1000003, 150000}, table_and_keys, loops(look_up),
            &Hashing::look_up),
        row(
            "nearest_hamming", "nearest binary descriptor", {1000, 1000, 4},
            [](int count, int known, int words) {
                return Inputs(descriptors(count, words), descriptors(known, words)).to(Ints(count));
            },
            loops(nearest_hamming), &Hashing::nearest_hamming),
        row("crc", "CRC-32 of each packet", {1000, 1500}, packets_and_table, loops(crc),
            &Hashing::crc),
        row(
            "min_hash", "64 MinHash values of each set", {500, 200},
            [](int count, int length) {
                return Inputs(randomised(Array2D<Word>(count, length), 0, 0x1p32), 64)
                    .to(Array<Word>(count * 64));
            },
            loops(min_hash), &Hashing::min_hash),
    });

} // namespace
} // namespace everyday::hashing
