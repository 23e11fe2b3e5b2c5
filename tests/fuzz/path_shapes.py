"""Kernels like path tracers, in integers so that they have one right answer."""

from draft import Draft
from tree import INT, line


def paths(draft: Draft) -> None:
    """Bounces that search a table, and end by a `break` or by a helper's `return`."""
    table = draft.input(INT, "inner")
    source = draft.input(INT, "rows", "cols")
    draft.set_range("rows", "cols")
    trace, gap = (draft.fresh(stem, at_file_scope=True) for stem in ("trace", "gap"))
    slip = " + (way & 1)" if draft.may_fault else ""
    leave = draft.pick("return way + from;", "return way + from;", "break;")
    draft.declarations += [
        line(f"int {gap}(int ahead, int way) {{\n"
             f"if ((ahead & {draft.pick(1, 7)}) != 0) return 99;\n"
             "return (ahead / ((way & 7) + 1)) & 63;\n}"),
        line(f"int {trace}(Array<int> table, int from, int way) {{\n"
             f"for (int bounce = 0; bounce < {draft.pick(1, 2, 3, 3, 4, 9)}; ++bounce) {{\n"
             "int found = -1, nearest = 99;\n"
             "for (int i = 0; i < table.size; ++i) {\n"
             f"int t = {gap}(table[i] - from + way, way);\n"
             "if (t < nearest) { nearest = t; found = i; }\n}\n"
             f"if (found < 0) {leave}\n"
             f"from += nearest + table[found{slip}];\nway = way * 5 + bounce + (from >> 2);\n"
             "}\nreturn from;\n}")]
    start = draft.pick("0", "inner", "$row", "$col")
    way = f"{source.at('$row', '$col')} + {draft.pick('$col', '$row * $col', '0')}"
    own = draft.output(INT, "rows", "cols").at("$row", "$col")
    draft.body.append(line(draft.pick(
        f"{own} {draft.pick('=', '+=')} {trace}({table.name}, {start}, {way});",
        f"if ({gap}({trace}({table.name}, {start}, {way}), $col) < 40) {own} = $row;",
        f"int total = 0;\nfor (int sample = 0; sample < {draft.pick('3', 'inner')}; ++sample)\n"
        f"total += {trace}({table.name}, {start}, {way} + sample);\n{own} = total;")))
    draft.plan_runs(3000, [0, 1, 3, 9])
