#include "passes/lanes/shuffles.hh"

#include <numeric>

namespace bacon::passes {

using namespace ir;

namespace {

Value shuffle(Builder& b, Value first, Value second, std::vector<int> positions) {
    const Type result{b.type(first).scalar, static_cast<int>(positions.size())};
    return b.emit(
        {.code = Opcode::shuffle, .operands = {first, second}, .offsets = std::move(positions)},
        result);
}

std::vector<int> run_of(int first, int count) {
    std::vector<int> positions(count);
    std::iota(positions.begin(), positions.end(), first);
    return positions;
}

Value joined(Builder& b, Values parts) {
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2)
        parts.push_back(shuffle(b, parts[i], parts[i + 1], run_of(0, 2 * b.type(parts[i]).width)));
    return parts.back();
}

/// Within each `block` of scalars, takes `unit`s from the two vectors in turn, out of one half.
Value zipped(Builder& b, Value first, Value second, int block, int unit, int half) {
    const int width = b.type(first).width;
    std::vector<int> positions(width);
    for (int i = 0; i < width; ++i) {
        const int turn = i % block / unit;
        positions[i] =
            turn % 2 * width + i / block * block + half * block / 2 + turn / 2 * unit + i % unit;
    }
    return shuffle(b, first, second, positions);
}

/// Transposes each square that two or four vectors make, side by side.
Values transposed(Builder& b, const Values& vectors) {
    const int block = static_cast<int>(vectors.size());
    Values pairs;
    for (int i = 0; i < block; ++i)
        pairs.push_back(zipped(b, vectors[i & ~1], vectors[i | 1], block, 1, i % 2));
    if (block == 2) return pairs;
    Values all;
    for (int i = 0; i < block; ++i)
        all.push_back(zipped(b, pairs[i / 2], pairs[i / 2 + 2], block, 2, i % 2));
    return all;
}

} // namespace

Value pick(Builder& builder, const Values& vectors, const std::vector<int>& positions) {
    if (vectors.size() <= 2) return shuffle(builder, vectors.front(), vectors.back(), positions);
    const int width = builder.type(vectors.front()).width;
    const int count = static_cast<int>(positions.size());
    const int early_count = vectors.size() > 4 ? 4 : 2;
    const Values rest(vectors.begin() + early_count, vectors.end());
    std::vector<int> early(count, -1);
    std::vector<int> late(count, -1);
    std::vector<int> both(count, -1);
    for (int i = 0; i < count; ++i) {
        const bool is_late = positions[i] >= early_count * width;
        (is_late ? late[i] : early[i]) = positions[i] - (is_late ? early_count * width : 0);
        both[i] = !is_late ? i : count + (rest.size() == 1 ? late[i] : i);
    }
    const Value first = pick(builder, {vectors.begin(), vectors.begin() + early_count}, early);
    return shuffle(builder, first, rest.size() == 1 ? rest.front() : pick(builder, rest, late),
                   both);
}

Values columns_of(Builder& builder, const Values& rows) {
    const std::size_t block = builder.type(rows.front()).width;
    Values vectors;
    for (std::size_t i = 0; i < block; ++i) {
        Values parts;
        for (std::size_t lane = i; lane < rows.size(); lane += block) parts.push_back(rows[lane]);
        vectors.push_back(joined(builder, parts));
    }
    return transposed(builder, vectors);
}

Values rows_of(Builder& builder, const Values& columns) {
    const int block = static_cast<int>(columns.size());
    const Values vectors = transposed(builder, columns);
    Values rows;
    for (int lane = 0; lane < builder.type(columns.front()).width; ++lane)
        rows.push_back(pick(builder, {vectors[lane % block]}, run_of(lane / block * block, block)));
    return rows;
}

} // namespace bacon::passes
