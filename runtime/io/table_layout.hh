// Works out from a table's first rows how to read the rest.
#pragma once

#include "io/table_body.hh"
#include "io/table_rows.hh"

namespace Bacon::inline BACON_ABI::detail {

struct TableLayout {
    char separator = ',';
    FirstColumn first_column = FirstColumn::data;
    /// Whether the first column is in doubt, should it prove to be whole numbers that all differ.
    bool may_have_row_names = false;
};

/// Reads past the headings, so that `rows` next gives the first record, if there is one.
/// Throws a `Problem` rather than skip a record, or guess at the number of columns.
[[nodiscard]] TableLayout skip_headings(TableRows& rows, const TypeInfo& type);

} // namespace Bacon::inline BACON_ABI::detail
