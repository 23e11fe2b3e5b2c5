"""Kernels of several steps, which pass arrays on through handles that alias and are swapped."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from draft import CONTAINERS, Draft
from tree import DOUBLE, FLOAT, INT, SHORT, UCHAR, UINT, Node, Type, joined, line, node

EXTENTS = {1: ["size"], 2: ["rows", "cols"], 3: ["deep", "rows", "cols"]}
INDICES = ["$z", "$y", "$x"]


@dataclass(frozen=True)
class Handle:
    name: str
    element: Type
    rank: int
    shape: str  # Arrays with the same one have the same extents.

    @property
    def type(self) -> str:
        return f"{CONTAINERS[self.rank]}<{self.element}>"

    @property
    def extents(self) -> list[str]:
        return [f"{self.name}.{extent}" for extent in EXTENTS[self.rank]]

    @property
    def own(self) -> list[str]:
        return INDICES[-self.rank:]

    def at(self, indices: list[str]) -> str:
        return f"{self.name}[{', '.join(indices)}]"

    def clamped(self, indices: list[str]) -> str:
        return self.at([f"clamp({index}, 0, {extent} - 1)"
                        for index, extent in zip(indices, self.extents)])


def step(sizes: list[str], body: Node) -> Node:
    return line("@range [#] {\n#}", ", ".join(sizes), body)


class Pipeline:
    def __init__(self, draft: Draft):
        self.draft = draft
        self.pick = draft.pick
        self.rank = draft.weighted((2, 1), (7, 2), (1.5, 3))
        self.has_floats = draft.chance(0.5)
        sizes = ["deep", "rows", "cols"][-self.rank:]
        self.pool = [Handle(array.name, array.element, self.rank, "given") for array in
                     [draft.array_parameter("in", self.element(), *sizes) for _ in range(2)]]
        self.lines = [node(None, "uint total = 1;\n")]

    def element(self) -> Type:
        if self.has_floats:
            return self.pick(FLOAT, FLOAT, FLOAT, DOUBLE)
        return self.pick(INT, INT, UINT, UINT, SHORT, UCHAR)

    def source(self) -> Handle:
        """Mostly the latest, so that chains are long."""
        return self.pool[-1] if self.draft.chance(0.75) else self.pick(*self.pool)

    def alike(self, a: Handle) -> Handle:
        return self.pick(*[b for b in self.pool if b.shape == a.shape])

    def twin(self, a: Handle) -> Handle:
        return self.pick(*[b for b in self.pool if (b.shape, b.element) == (a.shape, a.element)])

    def mixed(self, terms: list[str]) -> Node:
        """No product meets a sum within a step, so floats round alike everywhere."""
        value = node(INT, terms[0] if self.has_floats else f"(uint){terms[0]}")
        forms = ["(# + #)", "(# - #)"] + ([] if self.has_floats else ["(# * 3 + #)", "(# ^ #)"])
        for term in terms[1:]:
            value = node(INT, self.pick(*forms), value, node(INT, term))
        return value

    def fault(self, a: Handle) -> Node:
        if not self.draft.may_fault or self.draft.chance(0.6):
            return joined([])
        return line(self.pick(
            "assert($x != inner + 60);", f"assert({a.own[0]} < 120);", "(void)(7 / ($x - 130));",
            f"if ($x > 40) assert({a.clamped(a.own)} != 3);",
            f"if (inner > 8) (void){a.at([*a.own[:-1], '$x + 1'])};"))

    def make(self, a: Handle, extents: list[str], body: Callable[[Handle], Node], shape: str = "",
             sizes: list[str] | None = None) -> Handle:
        """A new array, and the step that fills it: written in place, or in a function."""
        name = self.draft.fresh("a")
        made = Handle(name, self.element(), len(extents), shape or name)
        code = joined([node(None, "# #;\n", made.type, made.at(extents)), step(
            sizes or self.pick(extents, made.extents), joined([self.fault(a), body(made)]))])
        if self.draft.chance(0.35):
            code = self.called(made, code)
        self.lines.append(code)
        return made

    def called(self, made: Handle, code: Node) -> Node:
        words = re.findall(r"\w+", code.text({}))
        used = [each for each in self.pool if each.name in words]
        name = self.draft.fresh("stage", at_file_scope=True)
        self.draft.declarations.append(node(
            None, "## #(#int inner, uint total)\n{\n#return #;\n}\n",
            "kernel " * self.draft.chance(0.15), made.type, name,
            "".join(f"{each.type} {each.name}, " for each in used), code, made.name))
        return node(None, "# # = #(#inner, total);\n", made.type, made.name, name,
                    "".join(f"{each.name}, " for each in used))

    def filled(self, a: Handle, extents: list[str], terms: list[str], shape: str = "") -> None:
        self.pool.append(self.make(
            a, extents, lambda made: line("# = #;", made.at(made.own), self.mixed(terms)), shape))

    def shifted(self, a: Handle, low: int, high: int) -> list[str]:
        return [f"{index} + {self.draft.random.randint(low, high)}" if self.draft.chance(0.7)
                else index for index in a.own]

    def pointwise(self) -> None:
        a = self.source()
        terms = [a.at(a.own), self.alike(a).at(a.own), self.pick("$x", a.own[0], "(total & 7)")]
        if self.has_floats and self.draft.chance(0.4):
            terms = [f"{terms[0]} * {terms[1]}"]
        self.filled(a, a.extents, terms[:self.pick(1, 2, 3)], a.shape)

    def taps(self, a: Handle) -> list[str]:
        radius = self.pick(1, 1, 2, 5)
        return [a.clamped(self.shifted(a, -radius, radius)) for _ in range(self.pick(1, 2, 3, 4))]

    def stencil(self) -> None:
        a = self.source()
        self.filled(a, a.extents, [*self.taps(a), self.alike(a).at(a.own)], a.shape)

    def image_stencil(self) -> None:
        a = self.source()
        if a.rank == 1:
            return self.stencil()
        name, element = self.draft.fresh("window", at_file_scope=True), self.element()
        image = replace(a, name="image")
        made = Handle(self.draft.fresh("a"), element, a.rank, a.shape)
        place = [*a.own[:-2], self.pick("$y + i", "$y", "$y - 2 * i"), self.pick("$x + i", "$x")]
        radius = self.pick("1", "2", "inner % 4")
        body = line("# sum = 0;\nfor (int i = -(#); i <= #; ++i) sum += #;\n# = sum;", element,
                    radius, radius, image.at(place), made.at(a.own))
        self.draft.declarations.append(node(
            None, "# #(Image#D<#> image, int inner)\n{\n# #;\n#return #;\n}\n", made.type, name,
            a.rank, a.element, made.type, made.at(image.extents), step(made.extents, body),
            made.name))
        self.lines.append(node(None, "# # = #(#, inner);\n", made.type, made.name, name, a.name))
        self.pool.append(made)

    def shrinking(self) -> None:
        """Into a smaller array, or into the interior of one whose border stays zero."""
        a = self.source()
        inside = [f"max({extent} - 2, 0)" for extent in a.extents]
        terms = [a.at(self.shifted(a, 0, 2)) for _ in range(self.pick(2, 3))]
        if self.draft.chance(0.4):
            return self.filled(a, inside, terms)
        place = [f"{index} + 1" for index in a.own]
        self.pool.append(self.make(a, a.extents, lambda made: line(
            "# = #;", made.at(place), self.mixed(terms)), a.shape, inside))

    def resampling(self) -> None:
        a = self.source()
        extent, index = self.pick(("(# + 1) / 2", "2 * #"), ("# * 2", "# / 2"), ("#", "# / 3 * 3"),
                                  ("# * 3 / 2", "# * 2 / 3"), ("# + 5", "# - 2"))
        axis = self.draft.random.randrange(a.rank)
        extents, indices = a.extents, a.own
        extents[axis] = f"min({extent.replace('#', extents[axis])}, 80000)"
        indices[axis] = index.replace("#", indices[axis])
        nearby = [f"{each} + {self.pick(-1, 0, 1)}" for each in indices]
        self.filled(a, extents, [a.clamped(indices), a.clamped(nearby)])

    def scattered(self) -> None:
        """Reads from far away."""
        a = self.source()
        axis = self.draft.random.randrange(a.rank)
        indices, size = a.own, a.extents[axis]
        indices[axis] = self.pick(f"{size} - 1 - #", f"(# + 1) % {size}", "0", "# * # / 99", "$x",
                                  f"{a.at(a.own)} > 1 ? # : # + 9").replace("#", indices[axis])
        if self.draft.chance(0.2):
            return self.filled(a, a.extents[::-1], [a.at(a.own[::-1])])
        self.filled(a, a.extents, [a.clamped(indices), a.at(a.own)], a.shape)

    def row_totals(self) -> None:
        a = self.source()
        if a.rank == 1:
            return self.reduction()
        lower = INDICES[-a.rank + 1:]
        totals = self.make(a, a.extents[:-1], lambda made: line(
            "# sum = 0;\nfor (int i = 0; i < #; ++i) sum += #;\n# = sum;", made.element,
            a.extents[-1], a.at([*lower, "i"]), made.at(lower)))
        self.pool.append(totals)
        self.filled(a, a.extents, [a.at(a.own), totals.at(a.own[:-1])], a.shape)
        self.pool.remove(totals)

    def sometimes(self) -> None:
        a = self.source()
        test = self.pick(f"{a.at(a.own)} > 2", "$x % 3 == 0", f"{a.own[0]} > inner")
        form = self.pick("if (#) # = #;", "if (#) continue;\n# = #;")
        self.pool.append(self.make(a, a.extents, lambda made: line(
            form, test, made.at(a.own), self.mixed(self.taps(a))), a.shape))

    def in_place(self) -> None:
        a = self.source()
        value = self.mixed([self.alike(a).at(a.own), self.twin(a).at(a.own), "1"])
        self.lines.append(step(a.extents, joined([self.fault(a), line(
            "# = #;\n# += #;", self.alike(a).at(a.own), value, a.at(a.own),
            self.twin(a).at(a.own))])))

    def reduction(self) -> None:
        a = self.source()
        name = self.draft.fresh("kept")
        self.lines.append(self.pick(
            step(a.extents, line("@reduce total += # > 1 ? $x : 3;", self.mixed(self.taps(a)))),
            line("{\nList<int> #;\n#total += #.size;\n}", name, step(
                a.extents, line("if (# > 4) #.push($x);", a.at(a.own), name)), name)))

    def on_the_host(self) -> None:
        a = self.source()
        element = a.at([f"{extent} / 2" for extent in a.extents])
        self.lines.append(line("if (#) #", " && ".join(f"{each} > 0" for each in a.extents),
                               self.pick(f"total += {element} > 0;", f"{element} = 5;")))

    def handles(self) -> None:
        a = self.source()
        b, new = self.twin(a), replace(a, name=self.draft.fresh("h"))
        if self.draft.chance(0.5):
            change = self.pick("swap(#, #);", "# = #;", "# = #.clone();")
            self.lines.append(line(self.pick("", "if (inner & 1) ") + change, a.name, b.name))
            return
        value = self.pick(a.name, f"{a.name}.clone()")
        self.lines.append(node(None, "# # = #;\n", a.type, new.name, value))
        self.pool.append(new)

    def repeated(self) -> None:
        """A loop that swaps two arrays, or that makes a new one each time."""
        a = self.source()
        u, v = (replace(a, name=self.draft.fresh("u")) for _ in range(2))
        sweep = step(u.extents, joined([self.fault(u), line(
            "# = #;", v.at(a.own), self.mixed([*self.taps(u), self.pick("round", "1")]))]))
        other = f"{v.type} {v.at(a.extents)};\n"
        head = f"for (int round = 0; round < {self.pick(2, 3, 'inner % 5')}; ++round) {{\n"
        swaps = self.draft.chance(0.5)
        self.lines.append(node(None, "# # = ##;\n", a.type, u.name, a.name, ".clone()" * swaps))
        self.lines.append(line("##swap(#, #);\n}", other + head, sweep, u.name, v.name) if swaps
                          else line("### = #;\n}", head + other, sweep, u.name, v.name))
        self.pool.append(u)

    def plan_runs(self) -> None:
        """The last two are large enough for line buffers."""
        draw = self.draft.random.randint

        def large() -> tuple[int, int, int]:
            return self.pick(*{1: [(1, 1, draw(70000, 150000))],
                               2: [(1, draw(200, 400), draw(330, 500)),
                                   (1, draw(1000, 2000), draw(66, 90)),
                                   (1, draw(100, 140), draw(800, 1700))],
                               3: [(3, draw(150, 200), draw(150, 250)),
                                   (draw(90, 130), draw(20, 40), draw(36, 50))]}[self.rank])

        small = (draw(1, 3), draw(0, 5), draw(1, 7)), (draw(1, 4), draw(6, 40), draw(16, 140))
        for deep, rows, cols in (*small, large(), large()):
            self.draft.runs.append({"deep": deep, "rows": rows, "cols": cols,
                                    "inner": self.pick(1, 2, 4, 9)})


def steps(draft: Draft) -> None:
    draft.may_fault = draft.chance(0.35)
    made = Pipeline(draft)
    for _ in range(draft.random.randint(2, 6)):
        draft.weighted(
            (5, made.pointwise), (4, made.stencil), (3, made.image_stencil), (2, made.shrinking),
            (3, made.resampling), (1, made.scattered), (0.7, made.row_totals), (1, made.sometimes),
            (1.5, made.in_place), (1, made.reduction), (0.6, made.on_the_host), (2.5, made.handles),
            (2.5, made.repeated))()
    seen = draft.array_parameter("out", UINT, "1")
    draft.setup += [*made.lines, line("#[0] = total;", seen.name)]
    draft.result = (made.pool[-1].type, made.pool[-1].name)
    made.plan_runs()
