"""Kernels over tables and small matrices, whose best code depends on their shape."""

from draft import AXES, Draft
from tree import DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, Type, line


def store_or_total(draft: Draft, type: Type, sizes: list[str], test: str, value: str) -> None:
    """Under the test, puts the value in the instance's element, or now and then adds it up."""
    axes = list(AXES.values())[-len(sizes):]
    if draft.chance(0.15):
        draft.setup.append(line("long total = 0;"))
        draft.result = ("long", "total")
        draft.body.append(line(f"{test}@reduce total += (int)({value}) & 255;"))
    else:
        out = draft.output(type, *sizes)
        draft.body.append(line(f"{test}{out.at(*axes)} {draft.pick('=', '=', '+=')} {value};"))


def adjoining(draft: Draft) -> None:
    """Each element comes from those at its place, or above it, in rows that are mostly alike."""
    type = draft.pick(FLOAT, FLOAT, INT, UCHAR, UCHAR, SHORT, DOUBLE)
    last = draft.pick("cols", "cols", "inner", "inner", "3", "4", "16")
    sizes = draft.pick(["rows", last], ["deep", "rows", last])
    axes = list(AXES.values())[-len(sizes):]
    wider = draft.weighted((6, last), (1, f"{last}+1"))
    source = draft.input(type, *sizes[:-2], "rows+2", wider)
    table = draft.input(type, "256" if not draft.may_fault else "100")
    draft.range += sizes
    draft.scope.axes["rows"] = "$row"

    def near() -> str:
        row = draft.pick("$row", "$row + 1", "$row + 2", "max($row - 1, 0)")
        return source.at(*axes[:-2], row, "$col")

    value = draft.pick(near(), f"{near()} - {near()}", f"max({near()}, {near()})",
                       table.at(f"(int){near()} & 127"), f"{near()} - {table.at('$col & 7')}")
    test = draft.pick("", "", "", f"if ({near()} > 2) ")
    store_or_total(draft, type, sizes, test, value)
    draft.plan_runs(3000, [1, 2, 3, 5, 20, 70])


def best_of_row(draft: Draft) -> None:
    """Where in its row each instance finds the least or the greatest, which often ties."""
    type = draft.pick(FLOAT, FLOAT, INT, UINT, DOUBLE, LONG)
    source = draft.input(type, "cols", "inner+1")
    draft.set_range("cols")
    out = draft.returned(INT, "cols")
    keys = draft.array_parameter("out", type, "cols", "2")
    order = draft.pick("<", ">", "<=", ">=")
    slip = " + $col % 3" if draft.may_fault else ""

    def item(index: str) -> str:
        return form.format(source.at("$col", index))

    form = draft.pick("{}", "{}", f"({type})((int){{}} & 3)")
    also = draft.pick("", "", "k != $col && ", "(k & 3) != 1 && ")
    own = item("k" + slip)
    step = draft.pick(
        f"if ({also}{own} {order} best) {{ best = {own}; place = k; }}",
        f"if ({also}{own} {order} best) {{ best = {own}; place = 3 * k; other = {own} - 1; }}",
        f"if (!({own} {order} best)) continue;\nbest = {own};\nplace = k;",
        f"place = {own} < best ? k : place;\nbest = min(best, {own});",
        f"if ({own} {order} {item('place')}) place = k;")
    draft.body.append(line(
        f"{type} best = {draft.pick(item('0'), '2')}, other = 0;\nint place = 0, count = 0;\n"
        f"for (int k = {draft.pick(0, 1)}; k < inner; ++k) {{\n"
        f"{draft.pick('', '', f'count += {own} > 1;')}\n{step}\n}}\n"
        f"{out.at('$col')} = place + 1000 * count;\n"
        f"{keys.at('$col', '0')} = best;\n{keys.at('$col', '1')} = other;"))
    draft.plan_runs(70, [0, 1, 5, 16, 23, 70, 131])


def axis_sums(draft: Draft) -> None:
    """A range that only combines, along one of its axes."""
    type = draft.pick(FLOAT, FLOAT, INT, DOUBLE, LONG)
    sizes = draft.pick(["cols", "inner"], ["rows", "cols"], ["rows", "cols", "inner"])
    draft.random.shuffle(sizes)
    axes = dict(zip(sizes, list(AXES.values())[-len(sizes):]))
    summed = "inner" if "inner" in sizes else sizes[0]
    kept = [size for size in draft.random.sample(sizes, len(sizes)) if size != summed]

    def operand() -> str:
        own = draft.random.sample([draft.pick(*kept), summed], 2)
        indices = [axes[size] for size in own]
        indices[-1] += " + 1" * (draft.may_fault and draft.chance(0.5))
        return f"({type})((int){draft.input(INT, *own).at(*indices)} & 7)"

    value = draft.pick(operand(), f"{operand()} * {operand()}")
    draft.range += sizes
    draft.scope.axes[kept[0]] = axes[kept[0]]
    place = [axes[size] for size in kept]
    place[0] += " + 1" * (draft.may_fault and draft.chance(0.3))
    target = draft.returned(type, *kept).at(*place)
    test = draft.pick("", "", f"if ({axes[summed]} <= {place[-1]}) ",
                      f"if ({operand()} == 3) return out;\n")
    step = draft.pick(f"+= {value}", f"+= {value}", f"-= {value}", f"= max({target}, {value})")
    draft.body.append(line(f"{test}@reduce {target} {step};"))
    draft.plan_runs(9000, [0, 1, 3, 17, 40])


def small_matrices(draft: Draft) -> None:
    """Each instance works through a triangle of its own matrix, and reads what it has written."""
    type, side = draft.pick(INT, INT, UINT, FLOAT, DOUBLE), draft.pick(2, 3, 4, 5)
    source = draft.input(type, "cols", str(side), str(side))
    draft.set_range("cols")
    out = draft.output(type, "cols", str(side), str(side))
    other = draft.pick("j, k", "k, j", "j, j", f"k, $col % {side}")
    target = draft.pick("i, j", "i, j", "j, i", f"i, (j + $col) % {side}")
    draft.body.append(line(
        f"for (int i = 0; i < {side}; ++i)\nfor (int j = 0; j <= i; ++j) {{\n"
        f"{type} rest = {source.at('$col', 'i', 'j')};\n"
        f"for (int k = 0; k < j; ++k) rest -= {out.at('$col', 'i, k')} - {out.at('$col', other)};\n"
        f"{draft.pick('', '', 'if (rest > 1) ')}{out.at('$col', target)} = rest;\n}}"))
    draft.plan_runs(300, [1])


def broadcast(draft: Draft) -> None:
    """A table meets values for each row and column, which divisions and shifts may pick."""
    type = draft.pick(FLOAT, FLOAT, INT, UCHAR, SHORT, DOUBLE)
    last = draft.pick("cols", "inner")
    sizes = draft.pick(["rows", last], ["rows", last], ["deep", "rows", last])
    axes = list(AXES.values())[-len(sizes):]
    slip = " + 1" * (draft.may_fault and draft.chance(0.4))
    table = draft.input(type, *sizes).at(*axes)
    by_column, by_row = draft.input(type, f"{last}+3"), draft.input(type, "rows")
    grid, shifts = draft.input(type, "rows", f"{last}+3"), draft.input(INT, "rows")
    period = draft.pick("(inner + 1)", "(inner + 1)", "19", "2", "3")

    def part() -> str:
        return draft.pick(
            by_column.at("$col"), by_column.at("$col"), by_row.at("$row" + slip),
            by_column.at(f"$col % {period}"), grid.at("$row / 2", f"$col / {period}"),
            grid.at("$row", f"($col + 1) / 2{slip}"), f"({type})($col - $row)",
            grid.at("$row", f"$col + ({shifts.at('$row')} & 3){slip}"),
            grid.at("$row", f"{last} - $col + ({shifts.at('$row')} & 1){slip}{slip}"))

    draft.range += sizes
    draft.scope.axes["rows"] = "$row"
    test = draft.pick("", "", "", f"if ({table} > 2) ", "if ($col % 3 != 1) ", "if ($col < $row) ")
    value = draft.pick(f"{table} - {part()}", f"max({part()}, {part()}) + {table}")
    store_or_total(draft, type, sizes, test, value)
    draft.plan_runs(4000, [1, 2, 3, 6, 11, 17, 20, 40])


def fields(draft: Draft) -> None:
    """Each instance writes a few neighbours, perhaps under a test, or with branches between."""
    type, count = draft.pick(FLOAT, INT, UCHAR, UCHAR, SHORT, DOUBLE), draft.pick(2, 3, 4)
    source = draft.input(type, "rows", "cols")
    draft.set_range("rows", "cols")
    is_flat = draft.chance(0.5)
    out = draft.output(type, "rows", *(["+".join(["cols"] * count)] if is_flat else
                                       ["cols", str(count)]))
    own = source.at("$row", "$col")

    def field(number: int) -> str:
        return out.at("$row", f"{count} * $col + {number}" if is_flat else f"$col, {number}")

    steps = []
    for number in draft.random.sample(range(count), count):
        other = field(draft.random.randrange(count))
        steps.append(draft.weighted(
            (6, ""), (1, f"if ({own} == 3) return{' out' * (draft.result[1] != '')};\n"),
            (2, f"if (v > 1) v = ({type})((int)v / ((int){own} & 3 | 1)); else v -= 2;\n"),
            (1, f"if (v < 2) v = {other};\n"), (1, f"if (v < 2) {other} = 7;\n")))
        steps.append(f"{field(number)} {draft.pick('=', '=', '+=')} v + {number};\n")
    test = draft.pick("", f"if ({own} > 2) ", "if ($col >= $row) ")
    draft.body.append(line(f"{type} v = {own};\n{test}{{\n{''.join(steps)}}}"))
    draft.plan_runs(3000, [1])


def tallies(draft: Draft) -> None:
    """Atomics whose results nothing uses, on a table that may be far larger than the range."""
    draft.may_fault = False
    type, length = draft.pick(INT, UINT, LONG, LONG), draft.pick("5", "300", "70000")
    sizes = draft.pick(["cols"], ["rows", "cols"])
    keys, values = (draft.input(each, *sizes) for each in (UINT, type))
    draft.set_range(*sizes)
    axes = list(draft.scope.axes.values())
    table = draft.output(type, length)
    update = draft.pick("add", "sub", "min", "max", "or", "and", "xor")
    for _ in range(draft.pick(1, 2)):
        place = draft.pick(keys.at(*axes), "(uint)$col", f"({keys.at(*axes)} >> 3)")
        test = draft.pick("", f"if ({values.at(*axes)} > 2) ")
        draft.body.append(
            line(f"{test}atomic_{update}(&{table.at(f'{place} % {length}')}, {values.at(*axes)});"))
    draft.plan_runs(9000, [1])
