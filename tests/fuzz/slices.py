"""Kernels that take slices of arrays, some of which overlap, and have up to four axes."""

from dataclasses import dataclass

from draft import CONTAINERS, Draft
from steps import step
from tree import FLOAT, INT, Node, Type, line, node

HALF = Type("half")
SIZES = ["batch", "deep", "rows", "cols"]
INDICES = ["$batch", "$dep", "$row", "$col"]


@dataclass(frozen=True)
class View:
    """All of one rank have the same extents, so two are the same or have nothing in common.

    A flat one has all the elements of a view of its rank.
    """

    text: str
    rank: int
    is_flat: bool = False

    def at(self, indices: list[str]) -> str:
        if not self.is_flat:
            return f"{self.text}[{', '.join(indices)}]"
        position = indices[0]
        for index, size in zip(indices[1:], SIZES[-self.rank + 1:]):
            position = f"({position}) * {size} + {index}"
        return f"{self.text}[{position}]"

    @property
    def own(self) -> str:
        return self.at(INDICES[-self.rank:])


class Slicer:
    def __init__(self, draft: Draft):
        self.draft = draft
        self.pick = draft.pick
        self.element = self.pick(INT, INT, FLOAT, HALF)
        draft.scalar_parameter("batch", INT)
        self.pool = [View(draft.array_parameter("in", self.element, *SIZES[-rank:]).name, rank)
                     for rank in (4, self.pick(2, 3, 4))]
        self.lines = [node(None, "uint total = 1;\n")]

    def type(self, view: View) -> str:
        return f"{CONTAINERS[1 if view.is_flat else view.rank]}<{self.element}>"

    def rank(self) -> int:
        return self.draft.weighted((2, 1), (4, 2), (3, 3), (2, 4))

    def view(self, rank: int, *indices: str) -> View:
        """`indices` are more that may pick a slice."""
        whole = self.pick(*[view for view in self.pool if view.rank >= rank and not view.is_flat])
        text = whole.text
        for size in SIZES[-whole.rank:-rank]:
            index = self.pick("0", f"{size} - 1", f"inner % {size}",
                              *[f"{index} % {size}" for index in indices])
            may_stray = self.draft.may_fault and self.draft.chance(0.1)
            text += f".slice({'inner' if may_stray else index})"
        return View(text, rank)

    def any_shape(self, rank: int, *indices: str) -> View:
        view = self.view(rank, *indices)
        flats = [each for each in self.pool if each.is_flat and each.rank == rank]
        if rank > 1 and self.draft.chance(0.25):
            return self.pick(View(f"{view.text}.flat()", rank, True), *flats)
        return view

    def name(self, view: View) -> View:
        named = View(self.draft.fresh("h"), view.rank, view.is_flat)
        self.lines.append(node(None, "# # = #;\n", self.type(view), named.text, view.text))
        self.pool.append(named)
        return named

    def handle(self) -> None:
        view = self.any_shape(self.rank())
        if self.draft.chance(0.3):
            view = View(f"{view.text}.clone()", view.rank, view.is_flat)
        self.name(view)

    def rebinding(self) -> None:
        rank = self.rank()
        a, b = self.name(self.view(rank)), self.name(self.view(rank))
        condition = self.pick("", "if (inner & 1) ")
        self.lines.append(line("## = #;", condition, a.text, self.view(rank).text))
        self.lines.append(line("for (int round = 0; round < inner % 4; ++round) {\n#swap(#, #);\n}",
                               self.update(a, b, self.view(rank, "round")), a.text, b.text))

    def update(self, target: View, *sources: View) -> Node:
        """It reads again after it writes, which shows whether they were taken for two arrays."""
        return step(SIZES[-target.rank:], line(
            "# = # - # + $col;\n# += #;", target.own, sources[0].own, sources[-1].own, target.own,
            sources[0].own))

    def in_place(self) -> None:
        rank = self.rank()
        self.lines.append(self.update(*[self.any_shape(rank) for _ in range(3)]))

    def new_array(self) -> None:
        """It may be filled only in part, by slices that each instance picks."""
        rank = self.rank()
        made = View(self.draft.fresh("a"), rank)
        sizes, indices = SIZES[-rank:], INDICES[-rank:]
        self.lines.append(node(None, "# #;\n", self.type(made), made.at(sizes)))

        def nearby(kept: int) -> str:
            return self.any_shape(kept, *indices).at(
                [self.pick(index, index, f"max({index} - 1, 0)", f"({index} + 1) % {size}")
                 for index, size in zip(INDICES[-kept:], SIZES[-kept:])])

        value = " + ".join(nearby(self.draft.random.randint(1, rank))
                           for _ in range(self.pick(1, 2, 3)))
        if rank == 4 and self.draft.chance(0.5):
            shared = self.view(4).at(["$batch", "k", "$row", "$col"])
            value = f"[&] {{ auto sum = +{nearby(1)}; " \
                    f"for (int k = 0; k < deep; ++k) sum += {shared}; return sum; }}()"
        target = made.own
        if rank > 1 and self.draft.chance(0.5):
            target = self.pick(View(f"{made.text}.slice({indices[0]})", rank - 1),
                               View(f"{made.text}.flat()", rank, True)).own
        if self.draft.chance(0.3):
            sizes[self.draft.random.randrange(rank)] += " - 1"
        self.lines.append(step(sizes, line("# = #;", target, value)))
        self.pool.append(made)

    def flat_map(self) -> None:
        """Fills all of a new array, or all but one end."""
        rank = self.rank()
        made = View(self.draft.fresh("a"), rank)
        self.lines.append(node(None, "# #;\n", self.type(made), made.at(SIZES[-rank:])))
        fewer, shift = self.pick((0, 0), (0, 0), (1, 0), (1, 1))
        self.lines.append(step([f"{made.text}.flat().size - {fewer}"], line(
            "#.flat()[$x + #] # #.flat()[$x];", made.text, shift, self.pick("=", "=", "+="),
            self.view(rank).text)))
        self.pool.append(made)

    def call(self) -> None:
        """What it reads may overlap what it writes, and is then as it was before the call."""
        to, source = self.any_shape(self.rank()), self.any_shape(self.rank())
        name = self.draft.fresh("called", at_file_scope=True)
        far = [f"({size} - 1 - $col % {size})" for size in SIZES[-source.rank:]]
        self.draft.declarations.append(node(
            None, "kernel void #(# from, # to, int batch, int deep, int rows, int cols)\n{\n#}\n",
            name, self.type(source), self.type(to), step(SIZES[-to.rank:], line(
                "# += #;", View("to", to.rank, to.is_flat).own,
                View("from", source.rank, source.is_flat).at(far)))))
        self.lines.append(line("#(#, #, #);", name, source.text, to.text, ", ".join(SIZES)))

    def reduction(self) -> None:
        view = self.any_shape(self.rank())
        self.lines.append(step(SIZES[-view.rank:],
                               line("@reduce total += # > 1 ? $x : 3;", view.own)))

    def on_the_host(self) -> None:
        view = self.any_shape(self.rank())
        element = view.at([f"{size} / 2" for size in SIZES[-view.rank:]])
        self.lines.append(line(self.pick("total += # > 0;", "# = 5;"), element))


def slices(draft: Draft) -> None:
    made = Slicer(draft)
    for _ in range(draft.random.randint(2, 6)):
        draft.weighted((2, made.handle), (1.5, made.rebinding), (2, made.in_place),
                       (4, made.new_array), (1, made.flat_map), (2, made.call),
                       (1, made.reduction), (1, made.on_the_host))()
    seen = draft.array_parameter("out", INT, "1")
    draft.setup += [*made.lines, line("#[0] = total;", seen.name)]
    result = draft.pick(made.pool[-1], made.any_shape(made.rank()))
    draft.result = (made.type(result), result.text)
    draw = draft.random.randint
    # The last is large enough for line buffers, and for a launch for each batch.
    for sizes in ((draw(1, 3), draw(1, 3), draw(1, 5), draw(1, 7)),
                  (draw(1, 4), draw(1, 5), draw(2, 20), draw(16, 70)),
                  (draw(1, 3), draw(2, 4), draw(150, 200), draw(200, 250))):
        draft.runs.append(dict(zip(SIZES, sizes), inner=draft.pick(1, 2, 3, 6)))
