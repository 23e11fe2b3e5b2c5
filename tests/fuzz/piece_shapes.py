"""Kernels whose range or loops fall into pieces, or whose loops can be put together."""

from draft import AXES, Draft
from tree import DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, ULONG, line


def seams(draft: Draft) -> None:
    """Each part of a row reads at its own places, which would be out of range for the others."""
    type = draft.pick(INT, FLOAT, UCHAR, SHORT, DOUBLE)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    rows = ["$row"] * (len(sizes) - 1)
    first, second = draft.input(type, *sizes), draft.input(type, *sizes[:-1], "inner")
    is_joined = draft.chance(0.4)
    width = "cols+inner" if is_joined else "cols"
    draft.range += [*sizes[:-1], f"{first.extent(len(rows))} + {second.extent(len(rows))}"
                    if is_joined else "cols"]
    draft.scope.axes.update((size, AXES[size]) for size in sizes)

    def at(index: str) -> str:
        return first.at(*rows, index + draft.slip())

    seam = first.extent(len(rows)) if is_joined else draft.pick("cols / 2", "(cols / 2)")
    beyond = f"$col - {seam}"
    if is_joined:
        before, after = at("$col"), second.at(*rows, beyond + draft.slip())
    else:
        before = draft.pick(f"{at('2 * $col')} - {at('2 * $col + 1')}", at(f"$col + {seam}"),
                            at(f"{seam} - 1 - $col"))
        after = draft.pick(at(f"2 * ({beyond})"), at(beyond), at(f"cols - 1 - ({beyond})"),
                           f"($col < cols - cols / 4 ? {at('$col + cols / 4')} : {at(beyond)})")
    test, *sides = draft.pick((f"$col < {seam}", before, after), (f"$col >= {seam}", after, before),
                              (f"$col + 1 <= {seam}", before, after),
                              (f"{beyond} > -1", after, before))
    out = draft.output(type, *sizes[:-1], width).at(*rows, "$col")
    draft.body.append(line(draft.pick(
        f"{out} = {test} ? {sides[0]} : {sides[1]};",
        f"{out} = $col < inner ? {at('$col % cols')} : {test} ? {sides[0]} : {sides[1]};",
        f"if ({test}) {out} = {sides[0]}; else {out} -= {sides[1]};")))
    draft.plan_runs(2500, [0, 1, 9, 100])


def long_windows(draft: Draft) -> None:
    """A window that may be as long as the row."""
    type = draft.pick(INT, FLOAT, SHORT)
    sizes = draft.pick(["cols"], ["cols"], ["rows", "cols"])
    signal, taps = draft.input(type, *sizes), draft.input(type, "inner")
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    place = draft.pick("$col - k", "$col + k", "$col + k - inner / 2")
    test, index = draft.pick((f"if (at >= 0 && at < cols{draft.slip()}) ", "at"),
                             ("if (at < 0 || at >= cols) continue;\n", "at"),
                             ("", "clamp(at, 0, cols - 1)"), ("", "($col + k) % cols"))
    draft.body += [
        line(f"{type} total = 1;"),
        line(f"for (int k = 0; k < inner; ++k) {{\nint at = {place};"),
        line(f"{test}total += {signal.at(*axes[:-1], index)} - {taps.at('k')};\n}}"),
        line(f"{draft.output(type, *sizes).at(*axes)} = total;")]
    draft.plan_runs(700, [0, 3, 70, 70, 150])


def planes(draft: Draft) -> None:
    """Two loops over some whole rows of an array, or over a little less."""
    type = draft.pick(INT, INT, FLOAT, UCHAR)
    is_stacked = draft.chance(0.5)
    shape = ["cols", "rows", "inner"] if is_stacked else ["cols+rows", "inner"]
    source, other = draft.input(type, *shape), draft.input(type, "rows", "inner")
    draft.set_range("cols")
    row = ["$col", "y"] if is_stacked else ["$col + y"]
    length = source.extent(len(shape) - 1)
    term = source.at(*row, "x") + draft.pick("", "", "", f" - {other.at('y', 'x')}", " - x", " + y",
                                             f" - {other.at('0', '0')}")
    draft.body += [
        line(f"{type} total = 1, most = 0;"),
        line(f"for (int y = {draft.pick('0', '0', '1', '3')}; y < rows{draft.slip()}; ++y) {{"),
        line(f"for (int x = {draft.pick(0, 0, 0, 1)}; x < {length}; ++x) {{\ntotal += {term};"),
        line(draft.pick("}", "}", f"most = max(most, {source.at(*row, 'x')});\n}}")),
        line(draft.pick("}", "}", "}", "total -= 1;\n}")),
        line(f"{draft.output(type, 'cols').at('$col')} = total - most;")]
    draft.plan_runs(140, [0, 1, 5, 14, 40])


def pair_counts(draft: Draft) -> None:
    """A loop over later or earlier instances counts, or adds to a slot that data has picked."""
    type = draft.pick(LONG, LONG, ULONG, INT, UINT)
    keys, labels = draft.input(draft.pick(INT, FLOAT), "cols"), draft.input(UCHAR, "cols")
    draft.set_range("cols")
    totals = draft.returned(type, "40")
    header = draft.pick("$col + 1; k < cols", "0; k < $col", "0; k < cols", "0; k <= $col")
    wins = f"{keys.at('k' + draft.slip())} < {keys.at('$col')}"
    step = draft.pick(f"if ({wins}) ++count;", f"count += {wins};", f"count += {wins} ? 1 : 0;",
                      f"if ({wins}) count += 2;", f"if ({wins}) ++count; else --count;",
                      f"if ({wins}) @reduce {totals.at('0')} += 1;",
                      f"if ({wins}) @reduce {totals.at('own')} += 1;",
                      f"@reduce {totals.at('own')} += {labels.at('k')};",
                      f"if ({wins}) @reduce {totals.at(labels.at('k') + ' % 40')} += 1;")
    stop = draft.pick("", "", "", f"if ({labels.at('k')} == 7) break;")
    draft.body += [
        line(f"{type} count = {draft.pick('0', '-3', '4294967290')};"),
        line(f"int own = {labels.at('$col')} % 40;"),
        line(f"for (int k = {header}; ++k) {{\n{draft.pick(step + stop, stop + step)}\n}}"),
        line(f"{draft.array_parameter('out', type, 'cols').at('$col')} = count;")]
    draft.plan_runs(300, [1])


def mosaics(draft: Draft) -> None:
    """Cases that repeat along a row, and indices whose lowest bits are set."""
    type = draft.pick(INT, FLOAT, UCHAR)
    source = draft.input(type, "rows", "cols+4")
    draft.set_range("rows", "cols")

    def item() -> str:
        return source.at("$row", draft.pick(
            "$col & ~1", "$col | 1", "$col ^ 1", "$col & ~3", "$col", "($col + 1) & -2", "$col ^ 3",
            "$col | 2", "$col + 2"))

    if draft.chance(0.3):
        picture = draft.returned(type, "rows", "cols", "3")
        draft.body += [line(f"{picture.at('$row', '$col', c)} = {item()};") for c in "012"]
        return draft.plan_runs(2500, [1])
    out = draft.output(type, "rows", "cols").at("$row", "$col")
    key = draft.pick("$row % 2 * 2 + $col % 2", "($row + $col) & 3", "$col % 3")
    draft.body.append(line(draft.pick(
        f"{out} = {item()} - {item()};",
        f"if ({item()} < {out}) {out} = {item()};",
        f"switch ({key}) {{\ncase 0: {out} = {item()}; break;\ncase 1: {out} -= {item()}; break;\n"
        f"case 2: break;\ndefault: {out} = {item()} - {item()};\n}}")))
    draft.plan_runs(2500, [1])


def row_products(draft: Draft) -> None:
    """A sum along each instance's own row, or a row that data picks, and then some use of it."""
    type = draft.pick(INT, INT, UINT, LONG)
    table, weights = draft.input(draft.pick(INT, UCHAR), "cols", "inner"), draft.input(INT, "inner")
    draft.set_range("cols")
    use = draft.pick("store", "store", "scale", "columns", "sum")
    draft.may_fault &= use in ("store", "scale")
    pick = draft.input(UCHAR, "cols").at("$col")
    row = draft.pick("$col", "$col", pick if draft.may_fault else f"{pick} % cols")
    item = table.at(row, "k" + draft.slip())
    loop = "for (int k = 0; k < inner; ++k) "
    draft.body += [
        line(f"{type} total = $col, most = 0;"),
        line(f"{loop}{{\ntotal += {item} * {weights.at('k')};"),
        line(draft.pick("}", f"most = max(most, ({type}){item});\n}}"))]
    if use == "store":
        ending = f"{draft.output(type, 'cols').at('$col')} {draft.pick('=', '+=')} total - most;"
    elif use == "scale":
        ending = f"{loop}{draft.output(type, 'cols', 'inner').at('$col', 'k')} = {item} - total;"
    elif use == "columns":
        slot = draft.returned(type, "inner").at("k")
        ending = loop + draft.pick(f"@reduce {slot} += total * {item};",
                                   f"@reduce {slot} -= total + {item};",
                                   f"@reduce {slot} += {draft.pick(weights.at('k'), '1')};",
                                   f"@reduce {slot} = max({slot}, total ^ {item});")
    else:
        ending = f"@reduce {draft.returned(type, '2').at('1')} += total - most;"
    draft.body.append(line(ending))
    draft.plan_runs(150, [0, 3, 16, 37, 70, 191, 200])


def stepping(draft: Draft) -> None:
    """A loop whose step is known only at run time."""
    type = draft.pick(INT, FLOAT, UCHAR)
    source = draft.input(type, "cols+cols+cols+inner")
    draft.set_range("cols")
    size = source.extent(0)
    first, limit, step = draft.pick(
        ("$col", f"< {size}", "cols"), ("$col", "< 3 * cols", "cols"),
        ("cols - 1 - $col", f"<= {size} - 1", "cols"), ("2 * $col", "< inner", "cols"),
        ("1", "<= inner - 1", "rows"), ("$col % rows", "< inner", "rows"))
    place = "i" if first != "1" else "$col + i"
    draft.body += [
        line(f"{type} total = 1;\nint i = {first};"),
        line(f"for (; i {limit}; i += {step}) {{\ntotal += {source.at(place + draft.slip())};"),
        line(draft.pick("}", "}", "if (total == 3) break;\n}")),
        line(f"{draft.output(type, 'cols').at('$col')} = total + {draft.pick('0', 'i')};")]
    draft.plan_runs(400, [0, 1, 9, 50])


def block_sums(draft: Draft) -> None:
    """Sums over a block of each instance's own rows, in two or three loops."""
    type = draft.pick(INT, INT, UINT, LONG)
    element = draft.pick(INT, INT, UCHAR)
    width = draft.pick("inner", "inner", "16", "32", "20")
    source = draft.input(element, "cols", "rows", f"{width}+2")
    other = draft.input(element, "rows", width)
    draft.set_range("cols")
    item = source.at("$col", "y", "x + shift" + draft.slip())
    term = draft.pick(f"abs({item} - {other.at('y', 'x')})", f"{item} * {other.at('y', 'x')}",
                      f"{item} + y", "shift + 1")
    start = draft.pick("0", "0", "0", "y", "3") if width == "inner" else "0"
    draft.body += [
        line(f"{type} total = $col, odd = 5, best = 0;"),
        line("for (int shift = 0; shift < 3; ++shift) {\nint y = shift;"),
        line(f"for (; y < rows; ++y) {{\nfor (int x = {start}; x < {width}; ++x) {{"),
        line(f"total += {term};" + draft.pick("", "", f"odd += {item} & 1;", f"odd ^= {item};")),
        line(draft.pick("}\n}", "}\n}", "}\n}", "}\ntotal += 2;\n}", "}\nif (y == 4) break;\n}")),
        line(draft.pick("}", "}", "best = max(best, total) + y;\n}")),
        line(f"{draft.output(type, 'cols').at('$col')} = total + odd - best;")]
    draft.plan_runs(140, [0, 1, 16, 21, 40])
