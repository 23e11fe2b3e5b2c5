"""Kernels whose edges, steps or ends only the data or a parameter decides."""

from draft import AXES, Draft
from tree import DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, line


def _shifted(draft: Draft, place: str, size: str) -> tuple[str, str]:
    """A test, and an index that is in range where that passes."""
    if draft.may_fault and draft.chance(0.5):
        return draft.pick((f"{place} >= 0", place), ("true", f"({place}) % {size}"))
    return draft.pick(
        (f"{place} >= 0 && {place} < {size}", place),
        (f"!({place} < 0 || {size} <= {place})", place),
        (f"(uint)({place}) < {size}", place), ("true", f"clamp({place}, 0, {size} - 1)"),
        (f"{place} != 40", f"(({place}) % {size} + {size}) % {size}"),
        ("true", f"(uint)({place}) % {size}"), (f"{place} >= 0", f"({place}) / 150 % {size}"),
        ("true", f"min(abs({place}), (uint){size} - 1)"),
        ("true", f"{place} < 0 ? 0 : {place} >= {size} ? {size} / 2 : {place}"))


def shifts(draft: Draft) -> None:
    """Neighbours at distances that come from data, so that only a tile can tell where it is."""
    type = draft.pick(FLOAT, INT, UCHAR, SHORT, DOUBLE)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(type, *sizes)
    distances = draft.input(INT, "inner")
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    distance = draft.pick(f"{distances.at('k')} % 9", f"{distances.at('k')} % 70",
                          distances.at("k"), "k * (inner - 3)", "(k & 1 ? 2147483600 : 3)",
                          f"{distances.at('k')} % 5 + {axes[0]} / 4")
    start = draft.pick("$col", "$col", "$col", "2 * $col", "cols - $col")
    test, index = _shifted(draft, "at", "cols")
    step = f"total += {source.at(*axes[:-1], index)};"
    out = draft.output(type, *sizes)
    draft.body += [
        line(draft.pick("", "", f"if ({source.at(*axes)} == 3) return;")),
        line(f"{type} total = 1;"),
        line(f"for (int k = 0; k < inner; ++k) {{\nint at = {start} + {distance};"),
        line(draft.pick(f"if ({test}) {step}", f"if (!({test})) continue;\n{step}",
                        f"if ({test}) {step} else total -= 2;", f"if (!({test})) break;\n{step}",
                        f"if (!({test})) return;\n{step}")),
        line(f"}}\n{out.at(*axes)} {draft.pick('=', '+=')} total;")]
    draft.plan_runs(4000, [0, 1, 3, 6])


def row_edges(draft: Draft) -> None:
    """A loop along each instance's own row, which looks past its ends or stops early."""
    type = draft.pick(INT, INT, UCHAR, FLOAT)
    source = draft.input(type, "cols", "inner", container=draft.pick("Array2D", "Image2D"))
    draft.set_range("cols")
    test, index = _shifted(draft, draft.pick("k - 1", "k + 2", "k + $col", "inner - k"), "inner")
    own, other = source.at("$col", "k"), source.at("$col", index)
    rare = f"{own} == {draft.pick(3, 7, source.at('0', 'inner - 1'))}"
    if draft.chance(0.25):
        out = draft.output(type, "cols", "inner").at("$col", "k")
        draft.body.append(line(
            f"for (int k = 0; k < inner; ++k) if ({test}) {out} = {own} - {other};"))
    else:
        draft.body += [line("int total = 0, k = 0;"), line(draft.pick(
            f"for (; k < inner; ++k) if ({test}) total += {own} < {other};",
            f"for (k = inner - 1; k >= 0; --k) if ({test}) total ^= (int){other};",
            f"while (k < inner && !({rare})) ++k;",
            f"while (!(k >= inner || {rare})) total += ++k;",
            f"for (; k < inner; ++k) {{ total += {own} > 1; if ({rare}) break; }}",
            f"for (; k < inner; ++k) if ({rare}) return;")),
            line(f"{draft.output(INT, 'cols').at('$col')} = total + 1000 * k;")]
    draft.plan_runs(60, [0, 1, 17, 70, 150, 300])


def filters(draft: Draft) -> None:
    """A loop over the channels of a picture, which may have more or fewer than it counts."""
    type = draft.pick(UCHAR, UCHAR, INT, FLOAT)
    count = draft.pick("3", "3", "inner")
    source = draft.input(type, "rows", "cols", draft.pick("inner", "inner", "3"),
                         container=draft.pick("Image3D", "Image3D", "Array3D"))
    is_clamped = source.container == "Image3D"
    if not is_clamped and not draft.may_fault:
        count = source.extents[2]
    draft.set_range("rows", "cols")
    left = "$col - 1" if is_clamped else "max($col - 1, 0)"
    below = "$row + j" if is_clamped else "min($row + j, rows - 1)"
    out = draft.output(type, "rows", "cols", draft.pick(count, count, f"{count}+1"))
    draft.body += [
        line(f"for (int c = 0; c < {count}; ++c) {{"),
        line(f"{type} total = {source.at('$row', '$col', 'c')} - {source.at('$row', left, 'c')};"),
        line(draft.pick("", "for (int j = 0; j < 3; ++j) "
                            f"total += {source.at(below, '$col', 'c')};")),
        line(draft.weighted((5, ""), (1, "if ($col == 4) total = 9;"), (1, "if (c == 1) continue;"),
                            (1, "if (total > 5) break;"), (1, "total -= c;"))),
        line(f"{out.at('$row', '$col', 'c')} {draft.pick('=', '+=')} total;\n}}")]
    draft.plan_runs(1500, [1, 2, 3, 3, 3, 4])


def strided(draft: Draft) -> None:
    """A parameter that multiplies the column."""
    type = draft.pick(UCHAR, SHORT, FLOAT, INT)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    room = "cols+cols" if draft.may_fault else "cols+cols+cols+cols+cols+5"
    source = draft.input(type, *sizes[:-1], room)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    out = draft.output(type, *sizes[:-1], room)
    item = source.at(*axes[:-1], draft.pick("$col * inner + k", "max($col * inner + k - 1, 0)"))
    draft.body += [line(f"{type} total = 0;"),
                   line(f"for (int k = 0; k < {draft.pick('inner', 3)}; ++k) total -= {item};"),
                   line(f"{out.at(*axes[:-1], draft.pick('$col', '$col * inner'))} = total;")]
    draft.plan_runs(1500, [1, 2, 2, 3, 4, 5])


def blocks(draft: Draft) -> None:
    """An instance fills several elements of a new array, or leaves some of them zero."""
    type = draft.pick(UCHAR, FLOAT, INT)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(type, *sizes)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    times = draft.pick("2", "3", "inner")
    spare = "" if draft.may_fault and times == "inner" else "+cols"
    out = draft.returned(type, *[f"{size}+{size}+{size}{spare}" for size in sizes])
    item = source.at(*axes)
    for row in draft.pick(["$row"], ["2 * $row", "2 * $row + 1"], ["2 * $row + 1"]):
        def store(column: str) -> str:
            own = out.at(*[row] * (len(sizes) - 1), f"$col * {times} + {column}")
            return (draft.weighted((6, ""), (1, f"if ({item} > 2) ")) +
                    f"{own} {draft.weighted((6, '='), (1, '+='))} {item} + {column};")

        if times != "inner" and draft.chance(0.5):
            draft.body += [line(store(str(column))) for column in range(draft.pick(2, int(times)))]
        else:
            limit = draft.pick(times, times, f"{times} - 1")
            draft.body.append(line(
                f"for (int k = {draft.pick(0, 0, 1)}; k < {limit}; ++k) {store('k')}"))
    draft.plan_runs(1500, [0, 1, 2, 4])


def segments(draft: Draft) -> None:
    """Loops whose ends are data, with sums at places that are data too."""
    starts = draft.input(UCHAR, "cols+1")
    values = draft.input(INT, "60" if draft.may_fault else "256")
    draft.set_range("cols")
    item = values.at("k")
    first = starts.at("$col") + draft.pick("", " - 3" * draft.may_fault)
    header = draft.pick(f"{first}; k < {starts.at('$col + 1')}",
                        "0; k < min($col, 50)", "0; k < inner")
    totals = draft.returned(draft.pick(INT, LONG, DOUBLE), "cols+7")
    bins = [totals.at(f"(int)(({item} & 255) * 0.3f + $col) % 7"),
            totals.at(f"($col ^ k) & {7 + 8 * draft.may_fault}")]
    step = draft.pick(f"{totals.at('$col')} += {item} & 63;",
                      f"if (({item} ^ $col) & 2) @reduce {bins[0]} += 1;",
                      f"if (({item} ^ $col) & 2) {{ @reduce {bins[0]} += k; "
                      f"@reduce {bins[1]} += 2; }}",
                      f"if (({item} ^ $col) & 2) continue;\n@reduce {bins[1]} += 3;\n"
                      f"if ({item} == $col) break;")
    draft.body.append(line(f"for (int k = {header}; ++k) {{\n{step}\n}}"))
    draft.plan_runs(300, [0, 1, 9])


def short_sums(draft: Draft) -> None:
    """Sums under a condition, into slots that lanes have alone, share, or find in the data."""
    draft.may_fault = False
    sizes = draft.pick(["cols"], ["rows", "cols"], ["rows", "cols"], ["deep", "rows", "cols"])
    source = draft.input(INT, *sizes)
    labels = draft.input(UCHAR, sizes[0])
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    item = source.at(*axes)
    totals = draft.returned(draft.pick(INT, UINT, LONG, FLOAT, DOUBLE), "4", "cols+rows+3")
    for _ in range(draft.pick(1, 1, 2)):
        row = draft.pick("0", f"{labels.at(axes[0])} & 3", f"(int)({item} * 0.37f) & 3")
        column = draft.pick("0", "$col", axes[0] if len(sizes) < 3 else "$row", f"{item} & 3")
        update = f"@reduce {totals.at(row, column)} += {draft.pick('1', '3', f'{item} & 15')};"
        test = draft.pick(f"{item} > 2", "$col < inner", f"{item} % 5 != 0")
        draft.body.append(line(draft.pick(update, f"if ({test}) {update}",
                                          f"if (!({test})) return;\n{update}")))
    draft.plan_runs(9000, [1, 7, 20])
