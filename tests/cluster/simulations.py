"""Makes up kernels of several steps, without races, and the sizes to call them with."""

import random
from collections.abc import Callable
from dataclasses import dataclass

PRELUDE = """
#include <bacon/algorithm.bch>

uint stir(uint a, uint b) { return (a ^ (a >> 7)) * 2654435761u + b; }
int clamped(int i, int n) { return clamp(i, 0, n - 1); }
int wrapped(int i, int n) { return (i % n + n) % n; }
int lifted(int i, int n) { return (i + 64 * n) % n; }
int turned(int i, int n) { return clamped(i < 0 ? i + n : i >= n ? i - n : i, n); }
int mirrored(int i, int n) { return clamped(i >= n ? 2 * n - 2 - i : int(abs(i)), n); }
int masked(int i, int n) { return i & ((1 << (31 - clz(n))) - 1); }
int jumping(int i, int n) { return clamped(i == -1 ? n - 1 : i == n ? 0 : i, n); }
"""
EDGES = ["clamped", "wrapped", "lifted", "turned", "mirrored", "masked", "jumping"]
OFFSETS = ["- 1", "+ 1", "- 2", "+ 3", "- radius", "+ radius"]
SWAP = " swap(a, b);"
AXES = ["$batch", "$dep", "$row", "$col"]
EXTENTS = ["batch", "deep", "rows", "cols"]


@dataclass
class Simulation:
    source: str
    calls: list[str]


def listed(parts: list[str]) -> str:
    return "[" + ", ".join(parts) + "]"


class Maker:
    """The arrays `a` and `b` have the extents of `given`. SETUP's `carry` feeds later steps."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"k{seed}"
        self.rank = self.random.choice([1, 2, 2, 2, 3, 3, 4])
        self.kind = "Array<uint>" if self.rank == 1 else f"Array{self.rank}D<uint>"
        self.sizes = [f"n{i}" for i in range(self.rank)]
        self.here = AXES[-self.rank:]
        self.helpers = ""
        self.names = 0
        self.has_trap = False

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def step(self, body: str, sizes: list[str] | None = None) -> str:
        return f"@range {listed(sizes or self.sizes)} {{ {body} }}"

    def own(self, array: str) -> str:
        return array + listed(self.here)

    def position(self, at: list[str]) -> str:
        text = at[0]
        for size, index in zip(self.sizes[1:], at[1:]):
            text = f"({text}) * {size} + {index}"
        return text

    def some_place(self) -> list[str]:
        return [self.random.choice(["0", f"{n} - 1", f"{n} / 2", f"int(carry % {n})"])
                for n in self.sizes]

    # Reads of neighbours.

    def neighbour(self, array: str, edge: str, offset: str = "") -> str:
        indices = list(self.here)
        for i in {self.random.choice([0, 0, self.rank // 2]), self.random.randrange(self.rank)}:
            indices[i] += " " + (offset or self.random.choice(OFFSETS))
        if edge == "image":
            return f"Image{self.rank}D<uint>({array}){listed(indices)}"
        if edge == "guarded":
            inside = " && ".join(f"{i} >= 0 && {i} < {n}" for i, n in zip(indices, self.sizes))
            return f"({inside} ? {array}{listed(indices)} : 7u)"
        return array + listed([index if index in AXES else f"{edge}({index}, {n})"
                               for index, n in zip(indices, self.sizes)])

    def mixture(self, source: str) -> str:
        """Statements that leave it in `v`."""
        edge = self.random.choice(EDGES + ["guarded"] * 2 + ["image"] * 4 * (self.rank in (2, 3)))
        text = f"uint v = stir({self.own(source)}, carry);"
        if self.chance(0.3):
            return (f"{text} for (int d = -radius; d <= radius; ++d) "
                    f"v = stir(v, {self.neighbour(source, edge, '+ d')});")
        return text + "".join(f" v = stir(v, {self.neighbour(source, edge)});"
                              for _ in range(self.random.randint(1, 3)))

    # Each of these gives statements of SETUP that change `a`, or `carry`.

    def stencil(self) -> str:
        if self.chance(0.3):
            return self.step(f"{self.mixture('a')} if (v % 8 != 0) {self.own('b')} += v;") + SWAP
        return self.step(f"{self.mixture('a')} {self.own('b')} = v;") + SWAP

    def called_stencil(self) -> str:
        name = self.fresh(f"{self.name}_part")
        self.helpers += (
            f"{self.kind} {name}({self.kind} a, int radius, uint carry) {{\n"
            f"    {self.extents('a')} {self.kind} b{listed(self.sizes)};\n"
            f"    {self.step(self.mixture('a') + ' ' + self.own('b') + ' = v;')}\n"
            "    return b;\n}\n")
        if self.chance(0.4):
            return f"a = {name}({name}(a, radius, carry), radius, carry);"
        return f"a = {name}(a, radius, carry);"

    def interior(self) -> str:
        def at(array: str, first: int, last: int) -> str:
            shifts = [first] + [1] * (self.rank - 2) + [last] * (self.rank > 1)
            return array + listed([f"{axis} + {shift}" for axis, shift in zip(self.here, shifts)])
        value = f"stir(stir({at('a', 0, 1)}, {at('a', 2, 0)}), {at('a', 1, 2)})"
        return self.step(f"{at('b', 1, 1)} = {value};", [f"{n} - 2" for n in self.sizes]) + SWAP

    def in_place(self) -> str:
        return self.step(f"{self.own('a')} = stir({self.own('a')}, {self.own('b')});")

    def red_black(self) -> str:
        first, rest = self.here[0], self.here[1:]
        above, below = ("a" + listed([f"{first} {sign} 1"] + rest) for sign in "-+")
        colour = self.fresh("colour")
        return f"for (int {colour} = 0; {colour} < 2; ++{colour}) " + self.step(
            f"if ({first} == 0 || {first} == n0 - 1 || ({' + '.join(self.here)}) % 2 != {colour}) "
            f"continue; {self.own('a')} += stir({above}, {below});")

    def boundary(self) -> str:
        side = self.random.randrange(self.rank)
        n = self.sizes[side]

        def at(index: str) -> str:
            others = AXES[len(AXES) - self.rank + 1:]
            return "a" + listed(others[:side] + [index] + others[side:])
        body = f"{at('0')} = {at(n + ' - 2')} + 1; {at(n + ' - 1')} = {at('1')} + 2;"
        sizes = self.sizes[:side] + self.sizes[side + 1:]
        return f"if ({n} > 3) " + self.step(body, sizes or ["1"])

    def guarded_edge(self) -> str:
        first, rest = self.here[0], self.here[1:]
        return "if (n0 > 2) " + self.step(
            f"if ({first} == 0) a{listed(['0'] + rest)} ^= a{listed(['n0 - 2'] + rest)}; "
            f"else if ({first} == n0 - 1) {self.own('a')} += 5;")

    def far_read(self) -> str:
        indices = list(self.here)
        way = self.random.randrange(5)
        if way == 0:
            indices[0] = f"n0 - 1 - {indices[0]}"
        elif way == 1:
            indices[0] = f"{self.own('a')} % n0"
        elif way == 2:
            indices[0] = f"clamped({indices[0]} + int({self.own('a')} & 3) - 1, n0)"
        elif way == 3:
            shift = f"clamp(as_float({self.own('a')}), -2.0f, float(radius))"
            indices[0] = f"clamped(int(floor({indices[0]} + {shift})), n0)"
        else:
            indices[0], indices[-1] = f"{indices[-1]} % n0", f"{indices[0]} % {self.sizes[-1]}"
        return self.step(f"{self.own('b')} = stir({self.own('a')}, a{listed(indices)});") + SWAP

    def scatter(self) -> str:
        first = self.random.choice([f"n0 - 1 - {self.here[0]}", f"({self.here[0]} + radius) % n0",
                                    f"({self.here[0]} + a{listed(['0'] * self.rank)} % n0) % n0"])
        return self.step(f"b{listed([first] + self.here[1:])} += {self.own('a')};") + SWAP

    def collision(self) -> str:
        """Two ranks write different fields of one element, so the launch has to run again."""
        pairs = self.fresh("pairs")
        pair = f"{pairs}[{self.own('b')} % {pairs}.size]"
        place = self.position(self.here)
        return (f"Array<uint2> {pairs}[1]; " + self.step(
            f"{self.own('a')} = stir({self.own('a')}, 3); "
            f"if ({place} == 0) {pair}.x = {self.own('a')}; "
            f"if ({place} == {' * '.join(self.sizes)} - 1) {pair}.y = {self.own('a')};")
            + f" carry += {pairs}[0].x ^ {pairs}[0].y;")

    def total(self) -> str:
        total = self.fresh("total")
        kind, update, use = self.random.choice([
            ("uint", f"{total} += v", total), ("uint", f"{total} = max({total}, v >> 3)", total),
            ("float", f"{total} += float(v % 1000) * 0.37f", f"as_uint({total})")])
        store = self.chance(0.6)
        body = f"{self.mixture('a')} @reduce {update};" + f" {self.own('b')} = v;" * store
        return f"{kind} {total} = 0; {self.step(body)} carry += {use};" + SWAP * store

    def totals(self) -> str:
        bins = self.fresh("bins")
        index = self.random.choice([self.here[0], self.here[-1] + " % n0", self.own("a") + " % n0"])
        return (f"Array<uint> {bins}[n0]; "
                + self.step(f"@reduce {bins}[{index}] += {self.own('a')};")
                + self.step(f"{self.own('a')} += {bins}[{self.here[0]}];"))

    def library(self) -> str:
        return self.random.choice(["carry += sum(a);", "carry += sum(a);",
                                   "carry += reduce(a, 0u, [](uint x, uint y) { return x ^ y; });"])

    def pushes(self) -> str:
        update = f" {self.own('b')} += v;" * self.chance(0.5)
        return (self.step(f"{self.mixture('a')}{update} if (v % 16 == 0) found.push(v);")
                + " carry += found.size;")

    def tickets(self) -> str:
        counter = self.fresh("counter")
        return (f"Array<uint> {counter}[2]; "
                + self.step(f"if (atomic_inc(&{counter}[0]) < 0x7fffffffu) "
                            f"atomic_add(&{counter}[1], {self.own('a')});")
                + f" carry += {counter}[1];")

    def element(self) -> str:
        read, written = listed(self.some_place()), listed(self.some_place())
        return self.random.choice([f"carry += a{read};", f"a{written} += carry;",
                                   f"b{written} = a{read};", f"a{written} = carry;"])

    def row_in_setup(self) -> str:
        indices = self.some_place()
        side = self.random.randrange(self.rank)
        indices[side] = "i"
        element, corner = "a" + listed(indices), listed(self.some_place())
        return (f"for (int i = 0; i < {self.sizes[side]}; ++i) "
                + self.random.choice([f"{element} += i;", f"{element} = b{corner} = i;",
                                      f"carry += {element};"]))

    def loops_in_setup(self) -> str:
        counters = [f"i{i}" for i in range(self.rank)]
        loops = "".join(f"for (int {i} = {self.random.choice('001')}; {i} < {n}; ++{i}) "
                        for i, n in zip(counters, self.sizes))
        value = f"stir({self.position(counters)}, given{listed(counters)})"
        return f"{loops}a{listed(counters)} += {value};"

    def two_grids(self) -> str:
        coarse = self.fresh("coarse")
        halves = [f"({n} + 1) / 2" for n in self.sizes]
        parent = listed([f"{axis} / 2" for axis in self.here])
        even = listed([f"2 * {axis}" for axis in self.here])
        odd = listed([f"min(2 * {axis} + 1, {n} - 1)" for axis, n in zip(self.here, self.sizes)])
        return (f"{self.kind} {coarse}{listed(halves)}; "
                + self.step(f"{self.own(coarse)} = stir(a{even}, a{odd});", halves)
                + self.step(f"{self.own('a')} += {coarse}{parent};"))

    def flat(self) -> str:
        count = " * ".join(self.sizes)
        if self.rank == 2 and self.chance(0.5):
            return self.step("b[$x / n1, $x % n1] = stir(a[clamped($x / n1 - 1, n0), $x % n1], 1);",
                             [count]) + SWAP
        a, b = ("a.data", "b.data") if self.chance(0.5) else ("a.flat()", "b.flat()")
        return self.step(f"{b}[$x] = stir({a}[max($x - radius, 0)], {a}[$x]);", [count]) + SWAP

    def groups(self) -> str:
        line = self.fresh("line")
        sizes = self.sizes[:-1] + [f"{self.sizes[-1]} / 4 * 4"]
        return (f"local Array<uint> {line}[4]; @range {listed(sizes)} "
                f"@group {listed(['1'] * (self.rank - 1) + ['4'])} {{ {self.mixture('a')} "
                f"{line}[$local_col] = v; barrier(CLK_LOCAL_MEM_FENCE); "
                f"{self.own('b')} = {line}[3 - $local_col]; }} swap(a, b);")

    def sweep(self) -> str:
        """Each instance runs along one dimension."""
        if self.rank == 1:
            return self.in_place()
        side = self.random.randrange(self.rank)
        others = AXES[len(AXES) - self.rank + 1:]
        now, before = ("a" + listed(others[:side] + [i] + others[side:]) for i in ("i", "i - 1"))
        body = f"for (int i = 1; i < {self.sizes[side]}; ++i) {now} = stir({before}, {now});"
        return self.step(body, self.sizes[:side] + self.sizes[side + 1:])

    def copy(self) -> str:
        return "b = a.clone();"

    def output(self) -> str:
        return self.step(f"{self.own('given')} ^= {self.own('a')};")

    def trap(self) -> str:
        """Only one instance faults, so that the message is known."""
        self.has_trap = True
        place = self.position(self.here)
        return self.step(f"assert({place} != trap, \"trapped\", {self.own('a')}); "
                         f"{self.own('given')} += {self.own('a')};")

    # The whole kernel.

    def extents(self, array: str) -> str:
        fields = ["size"] if self.rank == 1 else EXTENTS[-self.rank:]
        return "const int " + ", ".join(f"{n} = {array}.{field}"
                                        for n, field in zip(self.sizes, fields)) + ";"

    def start(self) -> str:
        new = f"{self.kind} a{listed(self.sizes)};"
        return self.random.choice([
            f"{self.kind} a = given.clone();", f"{self.kind} a = given;",
            f"{new} {self.loops_in_setup()}",
            f"{new} array_fill(a, 9u); a{listed(self.some_place())} = 1;",
            f"{new} " + self.step(f"{self.own('a')} = stir({self.position(self.here)}, 5);"),
            f"{new} " + self.step(f"{self.own('a')} = {self.own('given')} + 3;")])

    def statements(self, count: int) -> list[str]:
        weights: dict[Callable[[], str], int] = {
            self.stencil: 10, self.called_stencil: 6, self.interior: 4, self.in_place: 2,
            self.red_black: 2, self.boundary: 3, self.guarded_edge: 2, self.far_read: 2,
            self.scatter: 2, self.collision: 1, self.total: 4, self.totals: 1, self.library: 1,
            self.pushes: 2, self.tickets: 1, self.element: 4, self.row_in_setup: 2,
            self.loops_in_setup: 1, self.two_grids: 2, self.flat: 2, self.groups: 1, self.sweep: 1,
            self.copy: 1, self.output: 1, self.trap: 2}
        return [make() for make in self.random.choices([*weights], [*weights.values()], k=count)]

    def shape(self, elements: int) -> list[int]:
        """Mostly with a long first dimension, and otherwise with a short one, as channels have."""
        extents = [self.random.randint(1, 9) for _ in range(self.rank)]
        long_ones = self.random.sample(range(self.rank), min(self.rank, 2))
        if self.chance(0.6):
            long_ones = sorted({0, self.rank - 1})
        for i in long_ones:
            extents[i] = 1
        rest = elements
        for extent in extents:
            rest //= extent
        for i in long_ones:
            length = max(rest, 1) ** (1 / len(long_ones))
            extents[i] = round(length * self.random.uniform(1, 1.3))
        return extents

    def call(self, extents: list[int], radius: int, rounds: int) -> str:
        elements = 1
        for extent in extents:
            elements *= extent
        trap = self.random.randrange(elements) if self.has_trap and self.chance(0.5) else -1
        return f"{self.name} {'x'.join(map(str, extents))} {radius} {rounds} {trap}"

    def make(self) -> Simulation:
        start = self.start()
        repeated = [self.random.choice([self.stencil, self.called_stencil, self.interior])()]
        repeated += self.statements(self.random.randint(0, 2))
        self.random.shuffle(repeated)
        if self.chance(0.2):
            repeated.append("if (carry % 5 == 0) break;")
        after = self.statements(self.random.randint(0, 1))
        lines = [self.extents("given"), "uint carry = 1;", "List<uint> found;", start,
                 f"{self.kind} b{listed(self.sizes)};",
                 "for (int round = 0; round < rounds; ++round) {",
                 *("    " + line for line in repeated), "}", *after,
                 "return {a, carry, Array<uint>(found)};"]
        name, kind = self.name, self.kind
        source = (f"{self.helpers}"
                  f"struct {name}_end {{ {kind} a; uint carry; Array<uint> found; }};\n"
                  f"kernel {name}_end {name}({kind} given, int radius, int rounds, int trap) {{\n"
                  + "".join(f"    {line}\n" for line in lines) + "}\n")
        pick = self.random.randint
        # Fewer rows than ranks, halos deeper than a slab, and memory that is only touched in part.
        calls = [self.call([pick(1, 4) for _ in self.sizes], pick(0, 5), 2),
                 self.call(self.shape(pick(300, 3000)), pick(10, 30), 2),
                 self.call(self.shape(pick(70_000, 120_000)), pick(1, 3), 3)]
        if self.chance(0.15):  # Large enough for line buffers to reach through the loop.
            calls.append(self.call(self.shape(2_200_000), 1, 4))
        return Simulation(source, calls)
