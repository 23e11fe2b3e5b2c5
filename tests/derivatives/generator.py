"""Writes random kernels in double, each with a `@gradient`.

Every kernel takes PARAMETERS. It has no races and makes no bad access, and its numbers stay small
if `damping` is large enough. Some take the roots of `z`. With `is_flat`, those end in a square
whose slope is exactly zero.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

Choice = TypeVar("Choice")

PARAMETERS = (
    "Array<double> a, Array<double> b, Array2D<double> m, Array<int> picks, double s, int n, "
    "double damping, Array<double> z, bool is_flat"
)
PREFACE = """\
struct Pair { double first; int tag; double second; };
double soft(double x) { return x / (1 + fabs(x)); }
double early(double x, double y) {
    if (x > 0.3) return x * y;
    if (y < -0.2) return sin(x);
    return x - y;
}
void nudge(double& x, double by) { x = soft(x * by + 0.5); }
"""

UNARY = [
    "sin({})",
    "cos({})",
    "soft({})",
    "fabs({})",
    "(-{})",
    "sqrt(1 + fabs({}))",
    "exp(soft({}))",
    "log(2 + soft({}))",
    "atan({})",
    "tanh({})",
    "clamp({}, -0.41, 0.63)",
    "smoothstep(-1.1, 1.3, {})",
]
BINARY = [
    "({} + {})",
    "({} - {})",
    "({} * {})",
    "({} * {})",
    "({} / (2 + soft({})))",
    "min({}, {} + 0.013)",
    "fmax({}, {} - 0.017)",
    "early({}, {})",
    "length(double3({}, 0.3, {}))",
    "mix({}, 0.7, {})",
]


@dataclass
class Place:
    """What code may use where it stands."""

    reals: list[str] = field(default_factory=list)  # To read.
    variables: list[str] = field(default_factory=list)  # To read and to assign.
    indices: list[str] = field(
        default_factory=list
    )  # Each is inside `a`, which has the size of all vectors.
    vectors: list[str] = field(default_factory=list)  # Arrays to read anywhere.
    rows: list[str] = field(
        default_factory=list
    )  # Elements to read and to assign, with {} for an index.
    leaves: list[str] = field(default_factory=list)  # Statements that jump.
    depth: int = 0

    def inner(self, **changes: Any) -> "Place":
        copied: dict[str, Any] = {
            name: list(value) if isinstance(value, list) else value
            for name, value in vars(self).items()
        }
        copied.update({"depth": self.depth + 1}, **changes)
        return Place(**copied)


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.count = 0

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def name(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def index(self, place: Place) -> str:
        own = self.random.choice(place.indices[-2:] or ["0", "2"])
        return self.pick(
            own,
            own,
            own,
            own,
            "1",
            f"picks[{own}]",
            f"({own} + 1) % a.size",
            f"max({own} - 1, 0)",
            f"min({own} + 2, a.size - 1)",
            f"a.size - 1 - {own}",
            f"{own} / 2",
        )

    def atom(self, place: Place) -> str:
        kind = self.random.random()
        if kind < 0.4:
            return self.random.choice(place.reals + 2 * place.variables)
        if kind < 0.55 and place.rows:
            return self.random.choice(place.rows).format(self.index(place))
        if kind < 0.8:
            return f"{self.random.choice(place.vectors)}[{self.index(place)}]"
        if kind < 0.95:
            return f"m[{self.index(place)}, {self.index(place)}]"
        return f"{self.random.uniform(0.1, 1):.3f}"

    def value(self, place: Place, depth: int = 2) -> str:
        kind = self.random.random()
        if depth == 0 or kind < 0.2:
            return self.atom(place)
        first = self.value(place, depth - 1)
        if kind < 0.4:
            return self.random.choice(UNARY).format(first)
        if kind < 0.45:
            # The side that is not taken is NaN.
            return f"select(0.2, sqrt({first} - 0.01), {first} > 0.11)"
        second = self.value(place, depth - 1)
        if kind < 0.52:
            return f"({self.test(place)} ? {first} : {second})"
        return self.random.choice(BINARY).format(first, second)

    def test(self, place: Place) -> str:
        if place.indices and self.random.random() < 0.4:
            return f"{place.indices[-1]} % {self.pick(2, 3)} == 1"
        return f"{self.atom(place)} {self.pick('<', '>')} {self.random.uniform(-0.4, 0.4):.4f}"

    def assignment(self, place: Place, target: str) -> str:
        value = self.value(place)
        return self.pick(
            f"{target} = soft({value});",
            f"{target} += soft({value});",
            f"{target} += {self.atom(place)} / damping;",
            f"{target} *= cos({value});",
            f"{target} = max({target}, soft({value}) + 0.011);",
            f"nudge({target}, {value});",
        )

    def loop(self, place: Place, body: Callable[[Place], str]) -> str:
        """One whose length may depend on data, and passes 16 now and then."""
        counter = self.name("i")
        is_index = self.random.random() < 0.7
        limits = (
            ["a.size", "a.size", "3", f"picks[{self.index(place)}]", self.index(place)]
            if is_index
            else ["n"]
        )
        limit = self.random.choice(limits)
        inner = place.inner(
            leaves=["break;", "continue;"],
            indices=place.indices + [counter if is_index else f"({counter} % 4)"],
        )
        header = self.pick(
            *3 * [f"for (int {counter} = 0; {counter} < {limit}; ++{counter})"],
            f"for (int {counter} = {limit} - 1; {counter} >= 0; --{counter})",
            f"for (int {counter} = 1; {counter} < {limit}; {counter} *= 2)",
        )
        return f"{header} {{\n{body(inner)}\n}}"

    def statement(self, place: Place) -> str:
        kind = self.random.random()
        if kind < 0.15 or not place.variables:
            name, value = self.name("v"), self.value(place)
            place.variables.append(name)
            return f"double {name} = {value};"
        if kind < 0.19:
            name = self.name("p")
            text = f"Pair {name}{{{self.value(place, 1)}, 1, {self.atom(place)}}};"
            place.variables += [f"{name}.first", f"{name}.second"]
            return text
        if kind < 0.23:
            name = self.name("h")
            text = f"double {name}[8] = {{{self.atom(place)}, {self.atom(place)}}};"
            place.rows.append(name + "[{}]")
            return text
        if kind < 0.45 and place.depth < 3:
            return self.loop(place, self.statements)
        if kind < 0.55 and place.depth < 3:
            otherwise = self.pick("", f" else {{\n{self.statements(place.inner())}\n}}")
            return f"if ({self.test(place)}) {{\n{self.statements(place.inner())}\n}}{otherwise}"
        if kind < 0.63 and place.leaves:
            return f"if ({self.test(place)}) {self.random.choice(place.leaves)}"
        if kind < 0.8 and place.rows:
            return self.assignment(place, self.random.choice(place.rows).format(self.index(place)))
        return self.assignment(place, self.random.choice(place.variables))

    def statements(self, place: Place) -> str:
        return "\n".join(self.statement(place) for _ in range(self.pick(1, 2, 2, 3)))

    def step(self, host: Place) -> str:
        """Writes one array, or a variable of SETUP, and reads the others."""
        target = self.random.choice(host.vectors)
        scalar = self.random.choice(host.variables)
        place = Place(
            reals=host.reals + [name for name in host.variables if name != scalar],
            indices=host.indices[-1:] + ["$x"],
            vectors=[name for name in host.vectors if name != target],
            depth=1,
        )
        kind = self.pick(*4 * ["own"], "row", "sum", "sum", "extreme", "scatter", "shared", "grid")
        if kind == "own":
            place.variables.append(f"{target}[$x]")
        if kind == "grid":
            place.indices = ["$y", "$x"]
        if kind == "row":
            place.rows.append("rows[$x, {}]")
        place.leaves = [] if kind == "shared" else ["continue;"]
        body = self.statements(place) if self.random.random() < 0.6 or kind == "row" else ""
        value = self.value(place)
        if kind == "shared":
            # Several instances store the same number.
            body, value = "", self.value(place.inner(indices=["($x / 2)"], variables=[], rows=[]))
        extreme = self.pick("min", "max", "fmax")
        spot = self.pick(scalar, f"{target}[{self.index(place)}]")
        last = {
            "own": self.assignment(place, f"{target}[$x]"),
            "row": f"{target}[$x] = soft({value});",
            "sum": f"@reduce {scalar} += soft({value}) / 4;",
            "grid": f"@reduce {spot} += soft({value}) / 16;",
            "extreme": f"@reduce {spot} = {extreme}({spot}, soft({value}));",
            "scatter": f"@reduce {target}[{self.index(place)}] -= soft({value}) / 2;",
            "shared": f"{target}[$x / 2] = soft({value});",
        }[kind]
        sizes = "a.size, a.size" if kind == "grid" else self.pick("a.size", "a.size", "a.size - 2")
        return f"@range [{sizes}] {{\n{body}\n{last}\n}}"

    def slide(self, axis: str, tap: str) -> tuple[str, str]:
        """An index that moves with both, and a statement that keeps it inside the arrays."""
        at = self.pick(f"{axis} + {tap} - 2", f"{axis} - {tap} + 1", f"2 * {axis} + {tap} - 3")
        return self.pick(
            (f"clamp({at}, 0, a.size - 1)", ""),
            (f"({at} + 2 * a.size) % a.size", ""),
            (f"({axis} + {tap} + a.size - 1) % a.size", ""),
            (at, f"if ({at} < 0 || {at} >= a.size) continue;"),
            (f"max({at}, 0)", f"if ({at} > a.size - 1) continue;"),
        )

    def window(self, host: Place) -> str:
        """A step that slides a filter along one axis or two."""
        scalar = self.random.choice(host.variables)
        axes = self.pick(["$x"], ["$y", "$x"])
        taps = [self.name("t") for _ in axes]
        indices, tests = zip(*map(self.slide, axes, taps))
        loops = "".join(
            f"for (int {tap} = {self.pick(0, 0, 1)}; "
            f"{tap} < {self.pick(2, 3, 5, 'a.size', 'a.size - 1', 'picks[0]')}; ++{tap})\n"
            for tap in taps
        )
        vector = self.random.choice(host.vectors)
        weight = self.pick(f"{vector}[{taps[-1]}]", f"m[{taps[0]}, {taps[-1]}]")
        seen = self.pick(f"m[{indices[0]}, {indices[-1]}]", f"a[{indices[-1]}]")
        term = self.pick("{} * {}", "{} * {}", "{} * soft({})", "sin({} - {})")
        sizes = ", ".join(self.pick("a.size", "a.size - 2") for _ in axes)
        return (
            f"@range [{sizes}] {{\ndouble sum = 0;\n{loops}{{\n{' '.join(tests)}\n"
            f"sum += {term.format(weight, seen)};\n}}\n"
            f"@reduce {scalar} += {self.pick('soft(sum)', 'sum / 4')} / 16;\n}}"
        )

    def handover(self, host: Place) -> str:
        first, second = self.random.sample(host.vectors, 2)
        fresh = self.name("f")
        place = Place(reals=host.reals + host.variables, indices=["$x"], vectors=host.vectors)
        return self.pick(
            f"swap({first}, {second});",
            f"swap({first}, {second});",
            f"{first} = {second}.clone();",
            f"{{ Array<double> {fresh}[a.size];\n"
            f"@range [a.size] {{ {fresh}[$x] = soft({self.value(place)}); }}\n"
            f"{first} = {fresh}; }}",
        )

    def setup(self, host: Place, steps: int) -> str:
        """Host code with so many steps."""
        lines: list[str] = []
        while steps > 0 or not lines:
            kind = self.random.random()
            taken = self.random.randint(min(1, steps), steps)
            if kind < 0.25 and host.depth < 2 and steps > 0:
                lines.append(self.loop(host, lambda inner: self.setup(inner, taken)))
                steps -= taken
            elif kind < 0.32 and host.depth < 2 and steps > 0:
                lines.append(f"if ({self.test(host)}) {{\n{self.setup(host.inner(), taken)}\n}}")
                steps -= taken
            elif kind < 0.5 or steps == 0:
                host.rows += [
                    name + "[{}]" for name in host.vectors if name + "[{}]" not in host.rows
                ]
                lines.append(self.statement(host))
            elif kind < 0.62:
                lines.append(self.handover(host))
            else:
                lines.append(self.window(host) if kind > 0.95 else self.step(host))
                steps -= 1
        return "\n".join(lines)


def has_roots(seed: int) -> bool:
    return seed % 3 == 0


def kernel(seed: int) -> str:
    """The text of the kernel `k<seed>`."""
    writer = Writer(seed)
    host = Place(reals=["s"], variables=["total"], vectors=["a", "b", "c"])
    body = writer.setup(host, writer.pick(0, 1, 1, 1, 1, 2))
    body += "\n" + writer.statements(host) if "@range" not in body else ""
    listed = writer.pick("a, b, m, s", "a, b, m, s", "a, s", "b, m", "a, m")
    last = "sum"
    if has_roots(seed):
        rooted = writer.pick("a[i]", "b[i]", "m[i, picks[i]]")
        roots = f"total += sqrt(z[0]);\nfor (int i = 1; i < a.size; ++i) {rooted} += sqrt(z[i]);\n"
        body = roots + body
        last = "is_flat ? pow(sum - stop_gradient(sum), 2) : sum"
        listed += ", z"
    return (
        f"kernel Array<double> k{seed}({PARAMETERS})\n{{\n"
        "Array<double> c[a.size];\nArray2D<double> rows[a.size, a.size];\n"
        f"double total = s / 2;\n{body}\n"
        f"Array<double> all[a.size];\n"
        "for (int i = 0; i < a.size; ++i) {\n"
        "const double sum = total + a[i] + 2 * b[i] - c[i] + rows[i, 1];\n"
        f"all[i] = {last};\n}}\n"
        f"return all;\n}}\n@gradient k{seed}({listed});\n"
    )
