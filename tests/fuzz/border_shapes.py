"""Kernels whose loops or indices meet a border in ways that are not a plain window's."""

from draft import AXES, Draft
from tree import DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, line


def overlaps(draft: Draft) -> None:
    """Every product of two arrays, along a diagonal or round a ring."""
    type = draft.pick(INT, INT, FLOAT, SHORT, DOUBLE)
    is_ring = draft.chance(0.4)
    first, second = draft.input(type, "cols"), draft.input(type, "cols" if is_ring else "inner")
    draft.range.append("cols" if is_ring else "cols + inner - 1")
    draft.scope.axes["cols"] = "$col"
    term = f"{first.at('k')} - {second.at('$col - k' + draft.slip())}"
    if is_ring:
        test = draft.pick("k <= $col", "k < $col", "$col >= k")
        around = second.at(f"cols + $col - k{' - 1' * (test == 'k < $col')}")
        loop = ("for (int k = 0; k < cols; ++k) "
                f"if ({test}) total += {term}; else total -= {around};")
    else:
        limit = draft.pick("<= min($col, cols - 1)", "< min($col + 1, cols)", "< min($col, cols)")
        loop = f"for (int k = max(0, $col - inner + 1); k {limit}; ++k) total += {term};"
    draft.body += [line(f"{type} total = 1;"), line(loop),
                   line(f"{draft.output(type, 'cols+inner').at('$col')} = total;")]
    draft.plan_runs(260, [0, 1, 5, 40, 150])


def rings(draft: Draft) -> None:
    """A loop round each instance's own ring, or through its own stretch of one array."""
    type = draft.pick(INT, INT, FLOAT, UCHAR, LONG)
    draft.set_range("cols")
    start = draft.pick("0", "0", "1", "3", "-1" if draft.may_fault else "0")
    if draft.chance(0.6):
        ring = draft.input(type, "cols", "inner")
        step = draft.pick("k + 1", "k + 1", "k + inner - 1", "k + 3")
        term = f"{ring.at('$col', 'k')} - {ring.at('$col', f'({step}) % inner')}"
        header = f"{start}; k < inner" + draft.pick("", "", " && k + $col < cols")
    else:
        term = draft.input(type, "+".join(["cols"] * 20)).at(f"k{draft.slip()}")
        header = draft.pick("$col * inner; k < ($col + 1) * inner",
                            "inner * $col + 1; k <= inner * (1 + $col) - 1",
                            "($col + 1) * inner; k < $col * inner",
                            "$col * 8; k < $col * 8 + 8 && k < cols + inner")
    draft.body += [
        line(f"{type} total = 1, last = 0;"),
        line(f"for (int k = {header}; ++k) {{\ntotal += {term};"),
        line(draft.pick("}", "last = total;\n}", "if (total == 3) break;\n}")),
        line(f"{draft.output(type, 'cols').at('$col')} = total + last;")]
    draft.plan_runs(200, [0, 1, 2, 7, 19])


def reflections(draft: Draft) -> None:
    """An index that a loop brings back into its range."""
    type = draft.pick(FLOAT, INT, UCHAR)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(type, *sizes)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    back = draft.pick("while (at < 0) at += cols;\nwhile (at >= cols) at -= cols;",
                      "while (at < 0 || at >= cols) at = at < 0 ? -1 - at : 2 * cols - 1 - at;",
                      "for (;;) { if (at >= 0 && at < cols) break; at += at < 0 ? 1 : -1; }",
                      *["while (at < 0) at += 2 * cols;"] * draft.may_fault)
    reach = draft.pick("inner", "2")
    draft.body += [
        line(f"{type} total = 0;"),
        line(f"for (int k = -{reach}; k <= {reach}; ++k) {{\nint at = $col + k;\n{back}"),
        line(f"total += {source.at(*axes[:-1], 'at')};\n}}"),
        line(f"{draft.output(type, *sizes).at(*axes)} = total;")]
    draft.plan_runs(2500, [0, 1, 3, 9])


def enlargements(draft: Draft) -> None:
    """Indices that are quotients, some of which only a test keeps in range."""
    type = draft.pick(FLOAT, INT, UCHAR, SHORT)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(type, *sizes)
    times = draft.pick(2, 2, 3, 4)
    draft.range += [f"{times} * {size}" for size in sizes]
    axes = [AXES[size] for size in sizes]
    draft.scope.axes.update(zip(sizes, axes))

    def item() -> str:
        indices = [draft.pick(f"{axis} / {times}", f"{axis} / {times} + 1", f"({axis} + 1) / 2",
                              f"({axis} >> 1) - 1", f"({axis} - 3) / {times}", f"{axis} * 3 / 4",
                              f"({axis} * 3 + 1) / 2 - 2") for axis in axes]
        if draft.may_fault and draft.chance(0.2):
            return source.at(*indices)
        tests = " && ".join(draft.pick(f"(uint)({index}) < {size}",
                                       f"{index} >= 0 && {index} < {size}")
                            for index, size in zip(indices, sizes))
        return f"({tests} ? {source.at(*indices)} : ({type})($col % {times}))"

    out = draft.output(type, *["+".join([size] * times) for size in sizes])
    draft.body.append(line(f"{out.at(*axes)} = {item()} - {item()};"))
    draft.plan_runs(700, [1])


def few_bins(draft: Draft) -> None:
    """Data picks one of a few slots, for the whole range or for each row."""
    draft.may_fault = False
    sizes = draft.pick(["cols"], ["rows", "cols"])
    keys, values = draft.input(UCHAR, *sizes), draft.input(INT, *sizes)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    type, bins = draft.pick(INT, UINT, LONG, FLOAT, DOUBLE), draft.pick(2, 3, 5, 12)
    is_by_row = draft.chance(0.5)
    totals = draft.returned(type, *[sizes[0]] * is_by_row, str(bins))
    is_in_loop = draft.chance(0.3)
    key = f"({keys.at(*axes)} + k)" if is_in_loop else keys.at(*axes)
    test, index = draft.pick(("", f"{key} % {bins}"), (f"if ({key} < {bins}) ", key))
    slot, term = totals.at(*axes[:is_by_row], index), f"({type})({values.at(*axes)} & 15)"
    update = draft.pick(f"{slot} += {term}", f"{slot} += 1", f"{slot} = max({slot}, {term})",
                        f"{slot} = min({slot}, {term} - 9)")
    draft.body.append(line("for (int k = 0; k < inner; ++k) " * is_in_loop +
                           f"{test}@reduce {update};"))
    draft.plan_runs(5000, [0, 1, 20])
