// A launch, and the earlier ones that are to run only as it needs their results.
#pragma once

#include "steps/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

/// A shorter axis is taken for the channels of a picture.
inline constexpr int shortest_axis_to_move_along = 32;

/// Part of a range along one axis, and the blocks that run it. Its ends need not be theirs.
struct Span {
    std::int64_t begin = 0, end = 0;
    std::int64_t first_block = 0, end_block = 0;

    [[nodiscard]] bool is_empty() const { return begin >= end; }
    [[nodiscard]] std::int64_t blocks() const { return end_block - first_block; }
};

class Chain {
  public:
    /// It is to pay with its range cut into so many strips.
    Chain(const Stage& last, int probed_strips);

    [[nodiscard]] bool takes(const Buffer& array) const;
    /// Requires: only this chain reads what the stage writes. Says whether it was worth adding.
    bool add(const Stage& earlier);

    struct Link {
        const Stage* stage;
        /// The instances that its arrays have elements for. Those outside its range leave zeros.
        Box extent;
        int axis = 0; ///< Along which it moves on.
        /// What three strips of the last stage need of it: the first, one within, and the last.
        std::array<Box, 3> probes{};
        std::array<bool, 3> is_followed{}; ///< Whether part of an axis fills part of each array.
        std::vector<int> inputs{};
        std::vector<int> outputs{}; ///< Passages.
        std::vector<int> readers{}; ///< Inputs, of those.
    };

    /// An array that passes from one link to others.
    struct Passage {
        ArrayBuffer* array;
        int link;
        Reach::Fill fill;
    };

    /// One link's reading of one passage.
    struct Input {
        int link;
        int passage;
        const Reach::Read* read;
    };

    /// The instances of the passage's link whose elements are at these intervals of the reader's.
    [[nodiscard]] Box needed_for(const Input& input,
                                 const std::vector<Reach::Interval>& intervals) const;
    /// One of `count` strips of a part of the last stage's range, which begin at whole tiles.
    [[nodiscard]] Box strip(int axis, std::int64_t number, std::int64_t count,
                            const Box& within) const;

    std::vector<Link> links; ///< The last stage comes first.
    std::vector<Passage> passages;
    std::vector<Input> inputs;
    int probed_strips;
    double repeated = 0; ///< The greatest share of any link that those strips would compute twice.

  private:
    bool connect(const Stage& earlier);
    bool probe(Link& link, std::size_t first_input);
};

} // namespace Bacon::inline BACON_ABI::detail
