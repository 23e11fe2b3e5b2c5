#include "ir/launches.hh"

namespace bacon::ir {

void append_launch(Builder& builder, Values sizes, const std::function<void()>& body) {
    Op launch{.code = Opcode::launch,
              .label = builder.symbols.new_label(),
              .rank = static_cast<int>(sizes.size()),
              .attribute = Origin::derived,
              .where = builder.where};
    sizes.resize(3, builder.integer(1));
    launch.operands = std::move(sizes);
    launch.regions.push_back(builder.region_of(launch.label, [&](Label) {
        body();
        return Values{};
    }));
    builder.append(std::move(launch));
}

void for_each_point(Builder& builder, const Values& extents,
                    const std::function<void(const Values&)>& body) {
    Values sizes(extents.rbegin(), extents.rend());
    // Folded as the front end folds a range of four sizes.
    if (extents.size() == 4) {
        sizes[2] = builder.multiply(builder.maximum(sizes[3], builder.integer(0)), sizes[2]);
        sizes.pop_back();
    }
    append_launch(builder, sizes, [&] {
        Values point;
        for (int axis = static_cast<int>(sizes.size()) - 1; axis >= 0; --axis)
            point.push_back(builder.axis(axis));
        if (extents.size() == 4) {
            point.insert(point.begin(), builder.divide(point[0], extents[1]));
            point[1] = builder.apply(Opcode::remainder, {point[1], extents[1]});
        }
        body(point);
    });
}

} // namespace bacon::ir
