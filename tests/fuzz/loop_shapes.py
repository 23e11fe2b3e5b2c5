"""Loops and indices as people with other habits spell them."""

from draft import Draft
from tree import DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, line

COUNTERS = ("int", "int", "unsigned", "long", "size_t")


def spelt_loop(draft: Draft, first: str, limit: str, body: str) -> str:
    """Runs the body for some of the `i` from `first` up to `limit`, and leaves `i` in scope.

    Requires: 0 <= first <= limit < 30000.
    """
    type, step = draft.pick(*COUNTERS, "short"), draft.pick(1, 1, 1, 2, 3, 4)
    end = f"({draft.pick(type, type, *COUNTERS)})({limit})"
    test = draft.pick(f"i < {end}", f"{end} > i", f"i + {step} <= {end}", f"!(i >= {end})",
                      f"i < {end} && i < 37")
    length = f"({limit}) - ({first})"
    return draft.weighted(
        (5, f"{type} i = {first};\nfor (; {test}; i += {step}) {{\n{body}\n}}"),
        (1, f"{type} i = {first};\nfor (; i != {end}; ++i) {{\n{body}\n}}"),
        (1, f"int i = {first};\nfor (; i <= (long)({limit}) - 1; i += {step}) {{\n{body}\n}}"),
        (2, f"{draft.pick('int', 'long')} i = ({limit}) - 1;\n"
            f"for (; i >= {first}; i -= {step}) {{\n{body}\n}}"),
        (1, f"{type} i = {limit};\nwhile (i-- > {first}) {{\n{body}\n}}"),
        (1, f"int i = {first};\nfor ({type} left = {length}; {draft.pick('left', 'left > 0')}; "
            f"--left, ++i) {{\n{body}\n}}"),
        (1, f"int i = {first};\n{type} left = {length};\n"
            f"if (left) do {{\n{body}\n++i;\n}} while (--left);"),
        (1, f"{type} i = {first};\nif (i < {end}) do {{\n{body}\n}} while (++i < {end});"))


def spelt_sums(draft: Draft) -> None:
    """Sums and searches along a row or down a column, between ends of each kind."""
    type = draft.pick(INT, INT, UCHAR, SHORT, LONG)
    is_row = draft.chance(0.7)
    source = draft.input(type, *(["cols", "inner+3"] if is_row else ["inner+3", "cols"]))
    ends = draft.input(UINT, "cols")
    draft.set_range("cols")
    out = draft.output(LONG, "cols", "2")

    def at(index: str) -> str:
        return source.at("$col", index) if is_row else source.at(index, "$col")

    own = f"(int)({ends.at('$col')} % (inner + 1))"
    first, limit = draft.pick(("0", "inner"), ("0", "inner"), ("1", "inner + 1"), ("0", own),
                              (own, "inner"), ("0", "min($col, inner)"),
                              ("$col % 3", "$col % 3 + inner"))
    item = at("i + 3" if draft.may_fault and draft.chance(0.4) else "i")
    body = draft.pick(f"total += {item};", f"total += {item} ^ {at('i + 1')};",
                      f"total = total * 3 + {item};", f"if ({item} > {at('best')}) best = i;",
                      f"if ({item} == 3) break;\ntotal += {item} + i;",
                      f"total += {item} + other;\nother += 5;")
    draft.body.append(line(
        f"{draft.pick('uint', 'long')} total = 0, other = $col;\n"
        f"{draft.pick(*COUNTERS)} best = 0;\n{spelt_loop(draft, first, limit, body)}\n"
        f"{out.at('$col', '0')} = total + best;\n"
        f"{out.at('$col', '1')} = {draft.pick('0', 'i', 'other', 'i + other')};"))
    draft.plan_runs(150, [0, 1, 2, 7, 16, 23, 70, 131])


def moving_pointers(draft: Draft) -> None:
    """Pointers that walk along a row, down a column, or over a window."""
    type = draft.pick(INT, UINT, UCHAR, LONG)
    source = draft.input(type, "rows+inner+1", "cols+inner+1")
    draft.set_range("rows", "cols")
    out = draft.output(LONG, "rows", "cols")
    pitch = f"{source.name}.cols"
    start = draft.pick(f"&{source.at('$row', '$col')}",
                       f"{source.name}.data + $row * {pitch} + $col")
    walk = draft.pick(
        f"const {type}* end = p + inner;\nwhile (p {draft.pick('!=', '<')} end) total += *p++;",
        f"for (int k = 0; k < inner; ++k, p += {pitch}) total = total * 3 + *p;",
        "p += inner;\nfor (size_t left = inner; left; --left) total = total * 3 + *p--;",
        "size_t left = inner;\nfor (; left > 1; left -= 2, p += 2) total += p[0] - p[1];\n"
        "total += left;",
        "for (int i = inner; i; --i) {\nfor (int j = inner; j; --j) total = total * 3 + *p++;\n"
        f"p += {pitch} - inner;\n}}")
    last = draft.pick("0", "*p", "p[2]" if draft.may_fault else "*p")
    draft.body.append(line(f"const {type}* p = {start};\nlong total = 0;\n{walk}\n"
                           f"{out.at('$row', '$col')} = total + {last};"))
    draft.plan_runs(700, [0, 1, 2, 5, 19])


def filled_rows(draft: Draft) -> None:
    """An instance for each row stores all of it, or nearly all, by an index or a pointer."""
    type, fields = draft.pick(UCHAR, UCHAR, SHORT, INT, FLOAT), draft.pick(1, 1, 2, 3)
    source = draft.input(type, "cols", "inner+2")
    draft.set_range("cols")
    width = "+".join(["inner"] * fields + ["1"] * draft.chance(0.2))
    out = draft.returned(type, "cols", width)
    row = draft.pick("$col", "$col", "cols - 1 - $col")
    value = draft.pick(source.at("$col", "i"), source.at("$col", "max((int)i - 1, 0)"),
                       f"max({source.at('$col', 'i')}, {source.at('$col', 'i + 2')})")
    place = draft.pick(out.at(row, f"{fields} * i + {{}}"),
                       f"out.data[({row}) * ({width}) + {fields} * i + {{}}]")
    written = draft.random.sample(range(fields), max(fields - draft.chance(0.2), 1))
    body = draft.pick("", "", "", f"if ({value} > 2) ") + "\n".join(
        f"{place.format(field)} = {value};" for field in written)
    walk = (f"const {type}* from = &{source.at('$col', '0')};\n"
            f"{type}* to = out.data + ({row}) * ({width});\n"
            f"for ({type}* end = to + {fields} * inner; "
            f"to {draft.pick('<', '!=')} end; ++from) {{\n"
            + "*to++ = *from;\n" * fields + "}")
    draft.body.append(line(draft.weighted(
        (2, f"for (int i = 0; i < inner; ++i) {{\n{body}\n}}"), (1, walk),
        (3, spelt_loop(draft, draft.pick("0", "0", "min(1, inner)"), "inner", body)))))
    draft.plan_runs(70, [0, 1, 5, 16, 33, 70, 131])


def flat_places(draft: Draft) -> None:
    """A flat or rounded range, whose instances work out their own row, column and neighbours."""
    type, index = draft.pick(INT, UCHAR, FLOAT), draft.pick(*COUNTERS)
    source = draft.input(type, "rows", "cols")
    draft.returned(type, "rows", "cols")
    draft.scope.axes.update(rows="y", cols="x")
    draft.setup.append(line(f"{index} n = cols, m = rows;"))
    sizes, place = draft.pick(
        (["m", "n"], "y = $row, x = $col;"),
        (["n", "m"], "y = $col, x = $row;"),
        (["m * n"], f"k = $col, y = k / n, x = {draft.pick('k % n', 'k - y * n')};"),
        (["(m + 3) / 4 * 4", "(n + 15) / 16 * 16"],
         "y = $row, x = $col;\nif (x >= n || y >= m) return out;"))
    draft.range += sizes

    def near() -> str:
        offset = draft.pick("at", "x == 0 ? at : at - 1", "x == n - 1 ? at : at + 1",
                            "y == 0 ? at : at - n", "y + 1 < m ? at + n : at",
                            "y * n + (x - (x & (inner - 1))) / 2", "at" + draft.slip())
        return f"{source.name}.data[{offset}]"

    target = draft.pick("at", "at", "x * m + y", "m * n - 1 - at")
    draft.body.append(line(f"{index} {place}\n{index} at = y * n + x;\n"
                           f"out.data[{target}] = max({near()}, {near()});"))
    draft.plan_runs(3000, [1, 2, 4, 32])


def neighbouring_sums(draft: Draft) -> None:
    """Scattered sums into slots that lie side by side, in any order, with checks between them."""
    type = draft.pick(FLOAT, FLOAT, DOUBLE, INT, LONG)
    places, values = draft.input(UINT, "cols"), draft.input(INT, "cols", "3")
    draft.set_range("cols")
    draft.may_fault |= draft.chance(0.2)
    # A parameter of floats would start from fractions, which round.
    out = (draft.returned if type in (FLOAT, DOUBLE) else draft.output)(type, "inner+1", "9")
    steps = [f"int y = {places.at('$col')} % inner, x = {places.at('$col')} / 7 % 5;"]
    for _ in range(draft.pick(2, 3, 4, 6)):
        column = f"x + {draft.pick(0, 1, 2, 3, 4, 4 + draft.may_fault)}"
        term = f"{values.at('$col', str(draft.pick(0, 1, 2)))} & 7"
        steps.append(draft.weighted((8, ""), (1, f"if (({term}) > 2) "))
                     + f"@reduce {out.at(draft.pick('y', 'y', 'y + 1'), column)} += {term};")
    draft.body.append(line(draft.pick("{}", "for (int k = 0; k < $col % 3; ++k) {{\n{}\n}}")
                           .format("\n".join(steps))))
    draft.plan_runs(3000, [1, 3, 40])


def scaled_integers(draft: Draft) -> None:
    """Bytes and shorts, or their differences, are divided by a constant float."""
    source = draft.input(draft.pick(UCHAR, UCHAR, SHORT, INT), "cols+1")
    draft.set_range("cols")
    own = source.at("$col")
    number = draft.pick(own, f"({own} - {source.at('$col + 1')})", f"({own} % 26)")
    divisor = draft.pick("255.0f", "-127.5f", "32767.0f", "3.0f", "0.1f", "1e-38f", "7e30f")
    draft.body.append(line(f"{draft.output(FLOAT, 'cols').at('$col')} = {number} / {divisor};"))
    draft.plan_runs(3000, [1])
