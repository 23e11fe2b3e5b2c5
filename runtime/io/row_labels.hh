// How a header and the row under it show that a table's first column holds labels.
#pragma once

#include "io/table_rows.hh"

namespace Bacon::inline BACON_ABI::detail {

/// As pandas and R's `write.csv` leave it: `,x,y` over `Oslo,1,2`, or over `Oslo,,`.
[[nodiscard]] bool is_first_name_empty(const RawRow& header, const RawRow& row);

/// As R's `write.table` has it, with no name above: `"x" "y"` over `"1" 1.5 2`.
[[nodiscard]] bool has_quoted_row_name(const RawRow& header, const RawRow& row);

/// The same without quotes, when `header` may as well be a title: `x y` over `1 1.5 2`.
[[nodiscard]] bool may_have_bare_row_name(const RawRow& header, const RawRow& row);

} // namespace Bacon::inline BACON_ABI::detail
