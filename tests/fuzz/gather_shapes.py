"""Kernels that look as though each lane had to fetch or update an element by itself."""

from draft import AXES, Draft
from tree import CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, ULONG, USHORT, line


def look_ups(draft: Draft) -> None:
    """A table with an entry for each byte or few bits, or with more or fewer."""
    type = draft.pick(UCHAR, UCHAR, CHAR, USHORT, INT, FLOAT, UCHAR.times(4), SHORT.times(2))
    sizes = draft.pick(["cols"], ["rows", "cols"])
    axes = [AXES[size] for size in sizes]
    byte, word = (draft.input(element, *sizes).at(*axes) for element in (UCHAR, UINT))
    index, entries = draft.pick(
        (byte, 256), (byte, 256), (f"{byte} >> 4", 16), (f"{word} >> 24", 256),
        (f"{word} & 63", 64), (f"clamp((int){word} >> 24, 0, 99)", 100), (f"{byte} % 10", 10),
        (f"({byte} ^ $col) & 127", 128), (f"min({word}, 37u)", 38))
    length = entries + draft.weighted((6, 0), (1, 3), (4 * draft.may_fault, -1))
    home = draft.pick("parameter", "parameter", "rows", "setup", "constant", "parts", "chosen")
    if home in ("setup", "constant") and type.is_scalar:
        name = draft.fresh("table", at_file_scope=True)
        values = ", ".join(str(draft.random.randrange(100)) for _ in range(length))
        if home == "constant":
            draft.declarations.append(line(f"constexpr {type} {name}[{length}] = {{{values}}};"))
        else:
            draft.setup.append(line(f"{type} {name}[{length}];\nfor (int i = 0; i < {length}; ++i) "
                                    f"{name}[i] = i * 7 + inner;"))
        item = f"{name}[{index}]"
    elif home == "parts":
        width = draft.pick(2, 3, 3, 4)
        extents, places = draft.pick(
            (f"{length}, {width}", [f"{index}, {i}" for i in range(width)]),
            (str(length * 2), [f"({index}) + {i}" for i in range(width)]))
        draft.setup.append(line(
            f"Array{'2D' * (',' in extents)}<{type}> parts[{extents}];\n"
            f"for (int i = 0; i < {length * 2}; ++i) parts.data[i] = ({type})(i * 7 + inner);"))
        item = "(" + " - ".join(f"parts[{place}]" for place in places) + ")"
    elif home == "chosen":
        tables = [draft.input(type, rows, str(length)).name for rows in ("2", "3")]
        item = f"({byte} & 1 ? {tables[0]} : {tables[1]})[1, {index}]"
    elif home == "rows":
        row = draft.pick("1", "inner % 3", f"{axes[0]} % 3")
        item = draft.input(type, "3", str(length)).at(row, index)
    else:
        item = draft.input(type, str(length)).at(index)
    draft.set_range(*sizes)
    out = draft.output(type, *sizes).at(*axes)
    draft.body.append(line(draft.pick(
        f"{out} = {item};", f"{out} = {item};", f"if ({byte} > 40) {out} = {item};",
        f"for (int k = 0; k < inner; ++k) {out} -= {item};")))
    draft.plan_runs(4000, [0, 1, 4])


def scalings(draft: Draft) -> None:
    """Places that move along a row by a factor, which may be large or negative."""
    type = draft.pick(UCHAR, UCHAR, SHORT, INT, FLOAT, FLOAT, UCHAR.times(4), UCHAR.times(2))
    has_channels = type.is_scalar and draft.chance(0.3)
    source = draft.input(type, "rows", "cols+2", *["3"] * has_channels)
    draft.set_range("rows", "cols")
    place = draft.pick("(int)($col * (inner / 8.0f))", "$col * inner / 8", "$col * inner >> 3",
                       "(int)floor(($col + 0.5f) * (inner / 8.0f) - 0.5f)",
                       "cols - $col * inner / 16", "(int)((long)$col * inner / 9)")
    draft.body.append(line(f"int at = {place};" if draft.may_fault
                           else f"int at = clamp({place}, 0, cols);"))
    out = draft.output(type, "rows", "cols", *["3"] * has_channels)
    for channel in [[c] for c in "012"] if has_channels else [[]]:
        first, second = (source.at("$row", at, *channel) for at in ("at", "at + 1"))
        draft.body.append(line("# # = #;", draft.pick("", "", "if ($col % 7 != 3)"),
                               out.at("$row", "$col", *channel),
                               draft.pick(first, f"{first} - {second}")))
    draft.plan_runs(4000, [0, 3, 8, 13, 17, 50])


def turns(draft: Draft) -> None:
    """An operand whose rows run along another axis of the range than $col."""
    type = draft.pick(UCHAR, UCHAR, SHORT, INT, FLOAT, DOUBLE, UCHAR.times(4), FLOAT.times(2))
    order = draft.pick(["cols", "rows"], ["cols", "rows"], ["deep", "cols", "rows"],
                       ["cols", "deep", "rows"])
    sizes = list(AXES)[-len(order):]
    count = draft.pick(0, 0, 0, 2, 3) if len(order) == 2 and type.is_scalar else 0
    tail = [str(count)] * (count > 0)
    source, other = draft.input(type, *order, *tail), draft.input(type, *sizes, *tail)
    draft.set_range(*sizes)
    out = draft.output(type, *sizes, *tail)
    places = [draft.pick(AXES[size], AXES[size], f"{size} - 1 - {AXES[size]}") + draft.slip()
              for size in order]
    axes = [AXES[size] for size in sizes]
    for channel in [[str(c)] for c in range(count)] or [[]]:
        item = source.at(*places, *channel)
        draft.body.append(line(f"{out.at(*axes, *channel)} {draft.pick('=', '=', '-=')} #;",
                               draft.pick(item, item, f"{item} - {other.at(*axes, *channel)}")))
    draft.plan_runs(9000, [1])


def phases(draft: Draft) -> None:
    """A filter of which each column takes every second, third or fourth tap."""
    type = draft.pick(INT, FLOAT, SHORT)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    rows = ["$row"] * (len(sizes) - 1)
    source, taps = draft.input(type, *sizes), draft.input(type, "7")
    draft.set_range(*sizes)
    step = draft.pick("2", "2", "3", "4", "inner")
    item = source.at(*rows, f"at / {step}{draft.slip()}")
    draft.body += [
        line(f"{type} total = 1;"),
        line(draft.pick(
            f"for (int k = $col % {step}; k < 7; k += {step}) {{\nint at = $col - k;\nif (at >= 0)",
            f"for (int k = 0; k < 7; ++k) {{\nint at = $col + 1 - k;\n"
            f"if (at >= 0 && at % {step} == 0 && at / {step} < cols)",
            f"for (int k = 0; k < rows % 7; ++k) {{\nint at = $col - k;\n"
            f"total += at % {step} + at / {step};\nif (at > -1)")
            + f" total += {item} - {taps.at('k')};\n}}"),
        line(f"{draft.output(type, *sizes).at(*rows, '$col')} = total;")]
    draft.plan_runs(2500, [2, 3, 4, 5])


def chosen_in_loops(draft: Draft) -> None:
    """A loop looks the same element up on each trip, if it makes any."""
    type = draft.pick(INT, FLOAT, UCHAR, FLOAT.times(2))
    source, links = draft.input(type, "cols+inner"), draft.input(UCHAR, "cols")
    draft.set_range("cols")
    bound = "" if draft.may_fault else " % cols"
    index = links.at("$col") + bound
    item = source.at(draft.pick(index, links.at(index) + bound))
    draft.body += [
        line(f"{type} total = 0;"),
        line(f"for (int k = 0; k < {draft.pick('inner', '$col % 3')}; ++k) {{"),
        line(draft.pick("", "", f"if ({links.at('k % cols')} < 99) break;")),
        line(f"total -= {source.at('k % cols' + draft.slip())} - {item};\n}}"),
        line(f"{draft.output(type, 'cols').at('$col')} = total;")]
    draft.plan_runs(600, [0, 1, 5])


def frames(draft: Draft) -> None:
    """Each row is added to the target a hop further on than the last."""
    draft.may_fault = False
    type = draft.pick(INT, UINT, LONG)
    sizes = draft.pick(["rows", "cols"], ["rows", "cols"], ["deep", "rows", "cols"])
    planes = sizes[:-2]
    term = draft.input(type, *sizes).at(*(AXES[size] for size in sizes))
    draft.set_range(*sizes)
    hop = draft.pick("inner", "inner", "16", "23")
    target = draft.returned(type, *planes, f"rows * {hop} + cols + 2").at(
        *["$dep"] * len(planes), f"{draft.pick('$row', '($row + 0)')} * {hop} + $col"
        + draft.pick("", " + 2"))
    draft.body.append(line(draft.pick(
        f"@reduce {target} += {term};", f"if ({term} > 5) @reduce {target} += $row;",
        f"@reduce {target} = max({target}, {term});")))
    draft.plan_runs(9000, [1, 16, 17, 40, 100])


def long_quotients(draft: Draft) -> None:
    """Quotients and remainders of 64 bits, with operands of every length."""
    type = draft.pick(LONG, ULONG)
    a, b = (draft.input(type, "cols").at("$col") for _ in range(2))
    draft.set_range("cols")
    divisor = draft.pick(f"({b} >> ($col & 63)) | 1", f"({type})inner", "1000000007", "3",
                         f"({type})-7", "0x7fffffffffffffe7L")
    dividend = draft.pick(a, f"{a} * 0x9e3779b97f4a7c15L", f"({a} >> 20) / by * by - ($col & 1)")
    draft.body += [
        line(f"{type} by = {divisor}, whole = {dividend};"),
        line(f"{draft.output(type, 'cols').at('$col')} = "
             f"{draft.pick('whole / by', 'whole % by', '(whole / by) ^ (whole % by)')};")]
    draft.plan_runs(2500, [1, 3, 1000])


def ragged_rings(draft: Draft) -> None:
    """Each instance goes round a stretch of its own, and its last trip looks back to the first."""
    type = draft.pick(INT, FLOAT, UCHAR)
    source, lengths = draft.input(type, "cols+12"), draft.input(UCHAR, "cols")
    draft.set_range("cols")
    after = draft.pick("k + 1 == end ? first : k + 1", "k + 1 < end ? k + 1 : first",
                       "end != k + 1 ? k + 1 : first", "end < k + 1 ? first : k")
    shift = draft.pick("0", "0", "-5", "first")
    draft.body += [
        line(f"int first = $col, end = first + {lengths.at('$col')} % 12 - 1;"),
        line(f"int shift = {shift};\nfirst -= shift;\nend -= shift;\n{type} total = 1;"),
        line(f"for (int k = first; k {draft.pick('<', '<', '!=')} end && first <= end; ++k)"
             if draft.chance(0.2) else "for (int k = first; k < end; ++k)"),
        line(f"total -= {source.at('shift + k' + draft.slip())} - "
             f"{source.at(f'shift + ({after})')};"),
        line(f"{draft.output(type, 'cols').at('$col')} = total;")]
    draft.plan_runs(600, [1])


def byte_records(draft: Draft) -> None:
    """A running value along each instance's own row of bytes."""
    rows = draft.input(draft.pick(UCHAR, CHAR), "cols", "inner")
    draft.set_range("cols")
    item = rows.at("$col", "k" + draft.slip())
    draft.body += [
        line(f"uint state = $col;\nfor (int k = {draft.pick(0, 0, 3)}; k < inner; ++k)"),
        line(draft.pick(f"state = (state ^ {item}) * 16777619;",
                        f"if ({item} > 60) state = state * 3 + {item};")),
        line(f"{draft.output(UINT, 'cols').at('$col')} = state;")]
    draft.plan_runs(300, [3, 16, 23, 53])
