"""Kernels that run along rows, over channels or over a flat range, as everyday ones do."""

import effects
from draft import AXES, Draft, Scope, Variable
from expressions import Expressions
from frame import any_range
from tree import (CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, USHORT, Node, Type, joined,
                  line, node)

NARROW = [UCHAR, UCHAR, UCHAR, CHAR, SHORT, USHORT]


def _loop_header(draft: Draft) -> str:
    return draft.weighted(
        (9, "int k = 0; k < inner; ++k"), (1, "int k = inner - 1; k >= 0; --k"),
        (1, "int k = 1; k <= inner - 1; k++"), (1, "int k = 0; k != inner; ++k"),
        (1, "int k = 0; k < inner; k += 2"), (1, "int k = $col % 5; k < inner; ++k"),
        (1, "int k = $col; k < inner; k += 3"), (1, "int k = 0; k < min(inner, $col); ++k"),
        (1, "int k = 0; k + 1 < inner; ++k"), (1, "int k = 0; k + $col % 9 < inner; ++k"),
        (0.5, "size_t k = 0; k < (size_t)inner; ++k"))


def _total(draft: Draft, name: str, type: Type, item: str) -> tuple[Node, Node]:
    """Its declaration, and a step that keeps its order, or whose result no order changes."""
    whole = f"({type})((int)({item}) & 7)"
    steps = [f"{name} = min({name}, {item});", f"{name} = max({item}, {name});",
             f"if ({item} > {name}) {name} = {item};", f"{name} += {item};",
             f"@reduce {name} += {whole};", f"if (k & 2) @reduce {name} -= {whole} * 2;",
             f"@reduce {name} = max({name}, {whole});"]
    if type not in (FLOAT, DOUBLE):
        steps += [f"{name} ^= {item};", f"{name} *= {item} | 1;", f"{name} = {name} * 3 + {item};",
                  f"{name} += abs({item} - 9);"]
    return line(f"{type} {name} = {draft.pick(0, 0, 3)};"), line(draft.pick(*steps))


def along_rows(draft: Draft) -> None:
    """Each instance has a row of its own, which it sums, scans or maps."""
    type = draft.weighted((6, FLOAT), (1, DOUBLE), (3, INT), (1, LONG), (1, UCHAR), (1, SHORT))
    source = draft.input(type, "cols", "inner")
    shared = draft.input(type, "3", "inner")
    places = draft.input(UINT, "inner")
    draft.set_range("cols")
    out = draft.returned(type, "cols", "inner")
    summary = draft.array_parameter("out", type, "cols", "4")
    own = out.at("$col", "k")
    for number in range(draft.pick(1, 2, 3)):
        slip = " + 1" if draft.may_fault and draft.chance(0.5) else ""
        item = draft.weighted(
            (6, source.at("$col", f"k{slip}")), (1.5 * (number > 0), own),
            (2, f"({type})({source.at('$col', 'k')} - {shared.at('j', 'k')})"),
            (1, shared.at("j", f"{places.at('k')} % inner{slip}")),
            (1, f"{source.name}.data[$col * inner + k{slip}]"), (0.5, source.at("$col", "k / 2")))
        name = f"total{number}"
        start, step = _total(draft, name, type, item)
        steps = [step] * draft.chance(0.8)
        if draft.chance(0.5):
            earlier = f"total{number - 1}" if number else "1"
            steps.insert(draft.pick(0, len(steps)), line(draft.pick(
                f"{own} = {item} - {earlier};", f"{own} += {item};", f"{own} = {item};",
                f"if ({item} > 2) {own} = {earlier};",
                f"{own} = {item} + {out.at('$col', 'max((int)k - 1, 0)')};")))
        if draft.chance(0.08):
            steps.append(line(f"if ({item} == 3) {draft.pick('break', 'continue', 'return')};"))
        loop = line("for (#) {\n#}", _loop_header(draft), joined(steps))
        draft.body += [start, line(draft.pick("{\nconst int j = 1;\n#}", "{\nconst int j = 2;\n#}",
                                              "for (int j = 0; j < min(inner, 3); ++j) #"), loop),
                       line(f"{summary.at('$col', str(number))} = {name};")]
    draft.plan_runs(70, [0, 1, 3, 4, 8, 13, 32, 45, 70, 131])


def down_columns(draft: Draft) -> None:
    """Each instance has a column of its own, by indices or through a pointer."""
    type = draft.weighted((6, FLOAT), (1, DOUBLE), (3, INT), (1, UCHAR), (1, SHORT))
    sizes = any_range(draft)[-2:]
    source = draft.input(type, "inner", *sizes)
    draft.set_range(*sizes)
    out = draft.returned(type, "inner", *sizes)
    summary = draft.array_parameter("out", type, *sizes)
    axes = [AXES[size] for size in sizes]
    slip = " + 1" if draft.may_fault else ""
    place = "(k * rows + $row) * cols + $col" if len(sizes) == 2 else "k * cols + $col"
    item = draft.pick(source.at("k" + slip, *axes), source.at("inner - 1 - k", *axes),
                      f"{source.name}.data[{place}{slip}]")
    own = draft.pick(out.at("k", *axes), f"out.data[{place}]")
    totals = [_total(draft, f"total{number}", type, item) for number in range(2)]
    steps = [step for _, step in totals] + [line(draft.pick("", "", f"{own} = {item};",
                                                            f"{own} += {item};"))]
    header = draft.pick(_loop_header(draft), "int k = 2; k < inner - 1; ++k")
    draft.body += [*(start for start, _ in totals), line("for (#) {\n#}", header, joined(steps)),
                   line(f"{summary.at(*axes)} += total0 - total1;")]
    draft.plan_runs(2500, [0, 1, 7, 8, 9, 16, 27])


def _arithmetic(draft: Draft, leaves: list[str], depth: int) -> str:
    if depth == 0:
        return draft.pick(*leaves)
    a, b, c = (_arithmetic(draft, leaves, draft.random.randrange(depth)) for _ in range(3))
    number = draft.pick(1, 2, 3, 9, 77, 127, 128, 255, 256, -5)
    return draft.pick(
        f"({a} + {b})", f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} * {number})",
        f"({a} / {number})", f"({a} + {number})", f"({a} >> {draft.pick(1, 4, 8)})", f"(-{a})",
        f"({a} << {draft.pick(1, 7, 8)})", f"min({a}, {b})", f"max({a}, {b})", f"(int)abs({a})",
        f"({a} {draft.pick('&', '|', '^')} {b})", f"({a} < {b} ? {c} : {number})",
        f"(int)abs({a} - {b})", f"({a} < {b} ? {a} / 9 + {c} / 7 : {b} / 3 - {c} / 5)",
        f"(int)({a} == {number})", f"({a} % ({b} | 1))", f"(int)((uint){a} / ((uint){b} | 1))")


def pixels(draft: Draft) -> None:
    """Arithmetic on the channels of neighbouring pixels, which are mostly bytes."""
    type = draft.pick(*NARROW, INT)
    channels = draft.pick(1, 2, 3, 3, 4)
    held = draft.pick(*[channels] * 5, channels + 1, channels + 2)
    last = [str(held)] * (channels > 1)
    source = draft.input(type, "rows+2", "cols+cols+2", *last)
    draft.set_range("rows", "cols")
    result = draft.pick(type, type, *NARROW, INT)
    made = draft.pick(1, channels, channels)
    out = draft.returned(result, "rows", "cols", *[str(made)] * (made > 1))
    across = draft.weighted((6, "$col"), (1, "2 * $col"), (1.5, "$col / 2"), (0.5, "($col >> 1)"))

    def leaf() -> str:
        place = [f"$row + {draft.pick(0, 1, 2)}", f"{across} + {draft.pick(0, 1)}"]
        return "(int)" + source.at(*place, *[str(draft.random.randrange(channels))] * len(last))

    leaves = [leaf() for _ in range(draft.pick(2, 4, 9))]
    for channel in draft.random.sample(range(made), made - draft.chance(0.1)):
        place = out.at("$row", "$col", *[str(channel)] * (made > 1))
        test = f"if ({leaf()} > 60) " if draft.chance(0.1) else ""
        draft.body.append(line(f"{test}{place} = {_arithmetic(draft, leaves, 3)};"))
    draft.plan_runs(3000, [1])


def records(draft: Draft) -> None:
    """Loads and stores of neighbouring scalars, far from those of other instances, in any order."""
    type = draft.pick(FLOAT, FLOAT, INT, DOUBLE, UCHAR, SHORT)
    sizes = any_range(draft)[-2:]
    width = draft.pick(5, 8, 9)
    source = draft.input(type, *sizes, str(width))
    count = draft.pick(4, 6)
    fields = draft.new_struct(*(draft.pick(type, type, INT, FLOAT) for _ in range(count)))
    table = draft.input(fields, "inner")
    draft.set_range(*sizes)
    out = draft.output(type, *sizes, str(width))
    axes = [AXES[size] for size in sizes]
    draft.body.append(line(f"{type} last = 1;\nint chosen = ($col * 7 + 3) % inner;"))
    for _ in range(draft.random.randint(4, 14)):
        first = draft.random.randrange(width)
        for index in range(first, min(first + draft.pick(1, 1, 2, 4), width)):
            field = f"{table.at('chosen')}.f{index % len(fields.fields)}"
            draft.body.append(line(draft.weighted(
                (3, f"last -= {source.at(*axes, str(index))};"),
                (2, f"last += {out.at(*axes, str(index))};"), (1.5, f"last -= ({type}){field};"),
                (3, f"{out.at(*axes, str(index))} = last;"), (0.1, "if (last == 3) return;"))))
    draft.body.append(line(f"{out.at(*axes, '0')} = last;"))
    draft.plan_runs(900, [1, 5, 40])


def flat(draft: Draft) -> None:
    """A range of one axis that is taken apart by division, and tested before it is used."""
    type = draft.pick(FLOAT, INT, UCHAR)
    source = draft.input(type, "rows", "cols")
    shortfall = draft.pick(0, 0, 0, 3)
    draft.range.append(f"rows * cols - {shortfall}")
    draft.scope.axes["cols"] = "c"
    length = draft.weighted((8, "cols"), (1, "inner"), (1, "16"), (0.5, "(-cols)"))
    draft.body.append(line(f"int r = $x / {length}, c = $x % {length};\n{type} total = 0;"))
    for _ in range(draft.pick(1, 2, 4)):
        dy, dx = draft.pick(-1, 0, 1), draft.pick(-1, 0, 1, 2)
        slack = draft.pick(0, 0, 1) * draft.may_fault
        test = draft.pick(f"c + {dx} >= 0 && c + {dx} < cols + {slack}",
                          f"c >= {-dx - slack} && c < {source.name}.cols - {dx}",
                          f"!(c < {-dx} || c > {source.name}.cols - {dx + 1 - slack})")
        draft.body.append(line(f"if (r + {dy} >= 0 && r + {dy} < rows && {test}) "
                               f"total -= {source.at(f'r + {dy}', f'c + {dx}')};"))
    out = draft.returned(type, "rows", "cols")
    target = out.at("r", "c") if length == "cols" else "out.data[$x]"
    draft.body.append(line(f"{target} = total;"))
    draft.plan_runs(1_000_000, [1, 9, 20])


def nearest(draft: Draft) -> None:
    """A search whose helper often finds nothing, with a private array beside it."""
    sizes = any_range(draft)
    items = draft.input(INT, "inner")
    draft.set_range(*sizes)
    hit, name = draft.new_struct(INT, INT, FLOAT, UINT, INT), draft.fresh("probe", True)
    known = [Variable("key", INT, writable=False), Variable("at", INT, writable=False)]
    values = Expressions(draft, Scope(known), 1)
    draft.declarations.append(line(
        "# #(int key, int at) {\nif ((key + at) & 3) return {1000, 0, 0, 0, 0};\n"
        "int t = (key ^ at) % 77;\nif (#) return {1000, 0, 0, 0, 0};\n"
        "return {t, #, t / 7.0f, (uint)key / 9, at};\n}", hit, name, values.condition(),
        values.of(INT)))
    keeps = draft.chance(0.5)
    draft.body.append(line(f"{hit} best = {{999}};"))
    draft.body += [line(f"Array<int> seen[{items.extent(0)}];")] * keeps
    use = draft.pick("best = found;", "best.f0 = found.f0, best.f1 += found.f1;")
    draft.body.append(line(
        f"for (int k = 0; k < inner; ++k) {{\n{hit} found = {name}({items.at('k')}, $col);\n"
        f"if (found.f0 < {draft.pick('1000', '1000', 'best.f0')}) {use}\n"
        + "seen[k] = best.f1 + seen[k / 2];\n" * keeps + "}"))
    if keeps:
        draft.body.append(line("for (int k = 0; k < inner; ++k) best.f3 = best.f3 * 3 + seen[k];"))
    target = effects.own_element(draft, hit).text.replace("#", "1")
    draft.body.append(node(None, "# = best;\n", target))
    draft.plan_runs(2000, [1, 5, 20])
