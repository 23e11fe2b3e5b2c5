#include "everyday/driver/row.hh"

#include <algorithm>
#include <stdexcept>

namespace everyday {

Row Row::within(Tolerance given) const {
    Row changed = *this;
    changed.tolerance = given;
    return changed;
}

Row Row::swept_around(const Sizes& others) const {
    Row changed = *this;
    changed.sizes_in_sweep = others;
    return changed;
}

Family::Family(const char* name, Part part, std::initializer_list<Row> rows) {
    for (Row row : rows) {
        if (std::ranges::count(all_rows(), row.name, &Row::name) > 0)
            throw std::logic_error("two rows are named " + row.name);
        row.family = name;
        row.part = part;
        all_rows().push_back(std::move(row));
    }
}

std::vector<Row>& all_rows() {
    static std::vector<Row> rows;
    return rows;
}

} // namespace everyday
