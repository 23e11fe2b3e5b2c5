"""Kernels that the compiler may run over another range, or with its loops' trips rearranged."""

from draft import AXES, Draft
from tree import DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, Node, line

FEW_CHANNELS = [1, 2, 2, 3, 3, 3, 3, 4, 4, 5]


def _slip(draft: Draft) -> str:
    return draft.pick(" + 1", " + $col / 40") if draft.may_fault else ""


def channels(draft: Draft) -> None:
    """An axis or a loop along a last extent that only the call knows to be short."""
    type = draft.pick(UCHAR, UCHAR, FLOAT, INT, SHORT)
    sizes = draft.pick(["rows", "cols"], ["rows", "cols"], ["cols"])
    source = draft.input(type, *sizes, draft.weighted((6, "inner"), (1, "inner+1")))
    gains = draft.input(type, "inner")
    table = draft.input(type, "inner", "100" if draft.may_fault else "256")
    count = draft.pick("inner", gains.extent(0))
    is_axis = draft.chance(0.65)
    draft.range += sizes + [count] * is_axis
    *axes, channel = [*list(AXES.values())[-len(draft.range):], *["c"] * (not is_axis)]
    draft.scope.axes["cols"] = axes[-1]
    across = draft.pick(axes[-1], axes[-1], f"cols - 1 - {axes[-1]}", f"max({axes[-1]} - 1, 0)")
    item = source.at(*axes[:-1], across + _slip(draft),
                     draft.pick(channel, channel, f"inner - 1 - {channel}"))
    value = draft.pick(f"{item} - {gains.at(channel)}", f"max({item}, {gains.at(channel)})",
                       table.at(channel, f"(uchar)(int){item}"))
    steps = [line(draft.pick("", "", "", f"if ({item} == 3) return;"))]
    if draft.chance(0.25) and not draft.may_fault:
        sums = draft.returned(draft.pick(INT, LONG), "inner")
        steps.append(line(f"@reduce {sums.at(channel)} += (uchar)(int)({value}) - 9;"))
    else:
        is_planar = len(sizes) == 2 and draft.chance(0.2)
        own = (draft.output(type, "inner", *sizes).at(channel, *axes) if is_planar
               else draft.output(type, *sizes, "inner").at(*axes, channel))
        steps += [line(f"{own} {draft.pick('=', '+=')} {value};"),
                  line(draft.pick("", f"if ({own} > 2) {own} -= 1;",
                                  f"if ({item} < 1) {own} = 7; else if ({own} > 4) {own} = 2;"))]
    draft.body += steps if is_axis else [line(f"for (int c = 0; c < {count}; ++c) {{"), *steps,
                                         line("}")]
    draft.plan_runs(1500, FEW_CHANNELS)


def shared_loop(draft: Draft) -> None:
    """A loop that gives the same along one axis of the range."""
    type = draft.pick(FLOAT, INT, UCHAR, DOUBLE)
    sizes = draft.pick(["rows", "cols"], ["deep", "rows", "cols"])
    source = draft.input(type, *sizes)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    along = draft.pick("rows", "cols", "cols")
    item = source.at(*["k" + _slip(draft) if size == along else AXES[size] for size in sizes])
    early = draft.pick("", "", "if ($row == 2) return;", "if ($col == 5) return;")
    step = draft.pick(f"total += {item};", f"total = max(total, {item});",
                      f"{{ if ({item} == 3) break; total -= {item}; }}")
    out = draft.output(type, *sizes)
    draft.body += [line(early), line(f"{type} own = {source.at(*axes)}, total = 0;"),
                   line(f"for (int k = 0; k < {along}; ++k) {step}"),
                   line(draft.pick("", "", "if (own > 4) return;")),
                   line(f"{out.at(*axes)} {draft.pick('=', '+=')} own - total;")]
    draft.plan_runs(9000, [1])


def outer_loop(draft: Draft) -> None:
    """A loop over an axis of the result, whose trips may or may not depend on each other."""
    type = draft.pick(FLOAT, INT, UCHAR, DOUBLE)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    place = draft.random.randint(0, len(sizes))
    axes = [AXES[size] for size in sizes]

    def with_trip(others: list[str], own: str) -> list[str]:
        return [*others[:place], own, *others[place:]]

    source = draft.input(type, *with_trip(sizes, "inner+4"))
    weights = draft.input(type, "inner")
    draft.set_range(*sizes)
    out = draft.output(type, *with_trip(sizes, "inner+4"))
    header, back = draft.weighted(
        (5, ("2; k < inner + 2; ++k", "-")), (1, ("2; k <= inner; ++k", "-")),
        (2, ("inner + 1; k >= 2; --k", "+")), (1, ("2; k < inner + 2; k += 2", "-")))
    earlier = [out.at(*with_trip(axes, f"k {back} {delay}")) for delay in (1, 2)]
    value = draft.pick("0", "0", "0", *earlier, " - ".join(earlier))
    own = out.at(*with_trip(axes, "k"))
    draft.body += [line(f"for (int k = {header}) {{"),
                   line(f"{type} total = {source.at(*with_trip(axes, 'k + 2' + _slip(draft)))};"),
                   line(draft.pick("", f"for (int j = 0; j < inner; ++j) "
                                       f"total -= {weights.at('j')};")),
                   line(draft.weighted((6, ""), (1, "if (total > 3) continue;"),
                                       (0.5, "if (total == 2) break;"))),
                   line(f"{own} {draft.pick('=', '+=')} total + {value};"), line("}")]
    draft.plan_runs(1500, [0, 1, 2, 5, 9, 18])


def triangles(draft: Draft) -> None:
    """Loops that start, end or change at an axis, and keep their totals in memory or not."""
    type = draft.pick(FLOAT, INT, DOUBLE, SHORT)
    sizes = draft.pick(["cols"], ["cols"], ["rows", "cols"])
    square = draft.input(type, "cols+inner", "cols+inner")
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    end = "cols + inner" + _slip(draft)
    header = draft.pick(f"$col; k < {end}", f"$col + 1; k < {end}", "0; k <= $col", "0; k < $col",
                        f"0; k < {end}", f"0; k < {end}", f"max($col - 9, 0); k < min({end}, 40)",
                        f"$col; k <= min({axes[0]} + 3, cols - 1)", "0; k < $col / 2")
    item = draft.pick(square.at("k", "$col"), square.at("$col", "k"),
                      square.at("max(k, $col)", "min(k, $col)"),
                      f"(k <= $col ? {square.at('$col', 'k')} : {square.at('k', '$col')})",
                      f"(k < $col ? 1 : 2) - (k <= $col) + {square.at('k', 'min($col, k)')}")
    out = draft.output(type, *sizes, "2")
    first, second = draft.pick(("total", "most"), (out.at(*axes, "0"), out.at(*axes, "1")))
    step = f"{first} += {item};"
    if type == INT and not draft.may_fault and draft.chance(0.6):
        sums = draft.array_parameter("out", type, *sizes)
        step = f"@reduce {sums.at(*axes)} -= {item};"
    draft.body += [line(f"{type} total = 1, most = 0;"),
                   line(f"for (int k = {header}; ++k) {{\n{step}"),
                   line(draft.pick("}", f"{second} = max({second}, {first});\n}}")),
                   line(f"{out.at(*axes, '0')} += total - most;")]
    draft.plan_runs(260, [0, 1, 7])


def wrapped(draft: Draft) -> None:
    """Loads and stores whose lanes are mostly neighbours, but for a wrap or a butterfly."""
    type = draft.pick(FLOAT, INT, UCHAR, SHORT)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(type, *sizes)
    other = draft.input(type, *sizes)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    wrap = draft.pick("($col + inner) % cols", "($col + 1) & (cols - 1)", "($col - 2) & (cols - 1)",
                      "($col - inner + 99 * cols) % cols", "min($col ^ inner, cols - 1)",
                      "(($col - inner) % cols + cols) % cols")
    target = draft.pick("$col", "($col + inner) % cols")
    a, b = source.at(*axes[:-1], wrap), other.at(*axes)
    blend = f"({a} * {b} + 200 * (255 - {b})) / 255"
    value = draft.pick(f"{a} - {b}", blend if type == UCHAR else a)
    test = draft.pick("", "", f"if ({b} > 2) ")
    draft.body.append(line(f"{test}{draft.output(type, *sizes).at(*axes[:-1], target)} = {value};"))
    draft.plan_runs(3000, [0, 1, 3, 16, 32, 70])


def scattered(draft: Draft) -> None:
    """A few updates of a large array, at places that come from data."""
    draft.may_fault = False
    type = draft.pick(FLOAT, FLOAT, DOUBLE)
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(INT, *sizes)
    places = draft.input(draft.pick(INT, LONG, UCHAR), sizes[0])
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    place = f"({places.at(axes[0])} & {draft.pick(3, 511)})"
    column = draft.pick("$col", "$col", "$col / 2", "k") if len(sizes) == 2 else "k"
    table = draft.returned(type, "900", "cols+3" if len(sizes) == 2 else "40")
    for _ in range(draft.pick(1, 1, 2)):
        own, value = table.at(f"{place} + {draft.pick(0, 1)}", column), f"({source.at(*axes)} & 15)"
        draft.body.append(line(
            draft.pick("const int k = 1;", "for (int k = 0; k < 3; ++k)").join("{ ") +
            draft.pick("", f"if ({source.at(*axes)} > 2) ") + f"@reduce {own} += {value}; }}"))
    draft.plan_runs(1500, [1])


def divided_slots(draft: Draft) -> None:
    """Totals of runs, or of every so-manyth element."""
    draft.may_fault = False
    sizes = draft.pick(["cols"], ["rows", "cols"])
    source = draft.input(INT, *sizes)
    draft.set_range(*sizes)
    axes = [AXES[size] for size in sizes]
    totals = draft.returned(draft.pick(INT, FLOAT, LONG), *[f"{size}+40" for size in sizes])
    slot = f"$col {draft.pick('/', '/', '%')} {draft.pick('inner', 'inner', 2, 3, 32)}"
    own = totals.at(*[draft.pick("$row", "$row / 2")] * (len(sizes) - 1), slot)
    draft.body.append(line(draft.pick("", f"if ({source.at(*axes)} > 2) ") +
                           f"@reduce {own} += {source.at(*axes)} & 15;"))
    draft.plan_runs(3000, [1, 7, 16, 20, 33])


def own_fields(draft: Draft) -> None:
    """Updates of the fields of an instance's element, whole and by their components."""
    vector = draft.pick(FLOAT, INT, SHORT).times(draft.pick(2, 3, 4))
    record = draft.new_struct(vector, vector, INT)
    terms = draft.input(vector, "inner")
    own = draft.array_parameter("out", record, "cols").at("$col")
    draft.set_range("cols")

    def update() -> Node:
        a, b = f"{own}.f{draft.pick(0, 1)}", f"{own}.f{draft.pick(0, 1)}"
        return line(draft.pick(
            f"{a}.y -= 1;", f"{a} += {b};", f"{a}.x = {b}.y;", f"if ({a}.x > 2) {b}.x = -{b}.x;",
            f"for (int k = 0; k < inner; ++k) {{ {a} -= {terms.at('k')}; {own}.f2 += k; }}",
            f"if ({own}.f2 & 1) {a} = {b};", f"{own}.f2 += {a}.y > 0;"))

    draft.body += [update() for _ in range(draft.pick(2, 4, 7))]
    draft.plan_runs(900, [0, 1, 5])
