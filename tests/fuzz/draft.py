"""A kernel while it is being written, and the names that are in scope at one place in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import TypeVar

from tree import (CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT, ULONG, USHORT, Edits, Node,
                  Type, indented, joined, line, node)

T = TypeVar("T")
AXES = {"deep": "$dep", "rows": "$row", "cols": "$col"}
CONTAINERS = {1: "Array", 2: "Array2D", 3: "Array3D", 4: "Array4D"}
SCALARS = [CHAR, UCHAR, SHORT, USHORT, UINT, UINT, LONG, ULONG, DOUBLE] + [INT, FLOAT] * 5

# A value for each of the sizes: deep, rows, cols and inner.
Sizes = dict[str, int]


@dataclass(frozen=True)
class Variable:
    text: str  # A # in it takes any int.
    type: Type
    writable: bool = True
    uniform: bool = False  # Given only values that all instances share, though under any mask.

    @cached_property
    def parts(self) -> list["Variable"]:
        """Itself, and all of its fields and components."""
        return [self, *self._inner_parts()]

    def _inner_parts(self) -> Iterator["Variable"]:
        for index, type in enumerate(self.type.fields):
            yield from replace(self, text=f"{self.text}.f{index}", type=type).parts
        if element := self.type.element:
            names = "xyzw" if self.type.width <= 4 else ["s0", "s3", "s4", "s7"]
            for name in names[:self.type.width]:
                yield replace(self, text=f"{self.text}.{name}", type=element)
            swizzle = {2: "yx", 3: "zx", 4: "wy", 8: "s61"}[self.type.width]
            yield replace(self, text=f"{self.text}.{swizzle}", type=element.times(2))


@dataclass(frozen=True)
class Array:
    name: str
    element: Type
    extents: tuple[str, ...]  # Each is a size, a number, a sum of those, or ? if unknown.
    container: str = ""

    @property
    def type(self) -> str:
        return f"{self.container or CONTAINERS[len(self.extents)]}<{self.element}>"

    def extent(self, dimension: int) -> str:
        names = ["size"] if len(self.extents) == 1 else list(AXES)[-len(self.extents):]
        return f"{self.name}.{names[dimension]}"

    def at(self, *indices: str) -> str:
        return f"{self.name}[{', '.join(indices)}]"


@dataclass(frozen=True)
class Helper:
    name: str
    result: Type
    parameters: tuple[Type, ...]
    changes: Type | None  # A last parameter, by reference.
    reads: Array | None  # A first one.


@dataclass
class Scope:
    variables: list[Variable] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)  # That nothing writes.
    axes: dict[str, str] = field(default_factory=dict)  # For each size, an index below it.
    effects: list[Callable[["Scope"], Node]] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)  # Such as `break`.
    result: Type | None = None  # Of the helper that this is in.

    def writable(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.writable]

    def inner(self, *variables: Variable, exits: list[str] | None = None) -> "Scope":
        return replace(self, variables=self.variables + list(variables), arrays=list(self.arrays),
                       axes=dict(self.axes), exits=self.exits if exits is None else exits)


class Draft:
    def __init__(self, name: str, random: Random, fuses: bool):
        self.name = name
        self.random = random
        self.fuses = fuses  # If the device may, a product that is added to must be exact.
        self.is_dyadic = False  # Whether it needs data whose products are, in that case.
        self.may_fault = self.chance(0.12)
        self.declarations: list[Node] = []
        self.helpers: list[Helper] = []
        self.structs: list[Type] = []
        self.parameters: list[Array | Variable] = []
        self.setup: list[Node] = []
        self.body: list[Node] = []
        self.range: list[str] = []
        self.group: Sizes = {}
        self.constants: set[str] = set()  # The parameters that are `const`.
        self.result = ("void", "")  # Its type and its name.
        self.runs: list[Sizes] = []
        self.scope = Scope()
        self._names = 0
        for size in (*AXES, "inner"):
            self.scalar_parameter(size, INT)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def weighted(self, *choices: tuple[float, T]) -> T:
        return self.random.choices(choices, [weight for weight, _ in choices])[0][1]

    def slip(self) -> str:
        """What may put an index out of range, if the kernel is one that faults."""
        return self.pick(" + 1", " - 1") if self.may_fault and self.chance(0.4) else ""

    def fresh(self, stem: str, at_file_scope: bool = False) -> str:
        self._names += 1
        return f"{stem}{self._names}" + (f"_{self.name}" if at_file_scope else "")

    def scalar_type(self) -> Type:
        return self.pick(*SCALARS)

    def number_type(self) -> Type:
        return self.scalar_type().times(self.weighted((24, 1), (2, 2), (3, 3), (2, 4), (0.3, 8)))

    def any_type(self) -> Type:
        return self.pick(*self.structs) if self.structs and self.chance(0.2) else self.number_type()

    def new_struct(self, *fields: Type) -> Type:
        struct = Type(self.fresh("S", at_file_scope=True), fields=fields)
        members = " ".join(f"{type} f{index};" for index, type in enumerate(fields))
        self.declarations.append(line("struct # { # };", struct, members))
        self.structs.append(struct)
        return struct

    def scalar_parameter(self, name: str, type: Type) -> None:
        self.parameters.append(Variable(name, type, writable=False, uniform=True))
        self.scope.variables.append(Variable(name, type, writable=False, uniform=True))

    def array_parameter(self, stem: str, element: Type, *extents: str,
                        container: str = "") -> Array:
        array = Array(self.fresh(stem), element, extents, container)
        self.parameters.append(array)
        return array

    def input(self, element: Type, *extents: str, container: str = "") -> Array:
        self.scope.arrays.append(self.array_parameter("in", element, *extents, container=container))
        return self.scope.arrays[-1]

    def output(self, element: Type, *extents: str) -> Array:
        """The kernel's result if it has none yet, mostly; otherwise a parameter."""
        if self.result[1] or self.chance(0.25):
            return self.array_parameter("out", element, *extents)
        return self.returned(element, *extents)

    def returned(self, element: Type, *extents: str) -> Array:
        array = Array("out", element, extents)
        self.setup.append(node(None, "# #;\n", array.type, array.at(*extents)))
        self.result = (array.type, array.name)
        return array

    def set_range(self, *sizes: str) -> None:
        """Each entry is spelt as a parameter, or as the extent of an array of that size."""
        for size, axis in zip(sizes, list(AXES.values())[-len(sizes):]):
            spellings = [array.extent(array.extents.index(size)) for array in self.parameters
                         if isinstance(array, Array) and size in array.extents]
            self.range.append(self.pick(size, *spellings))
            self.scope.axes[size] = axis
            self.scope.variables.append(Variable(axis, INT, writable=False))

    def plan_runs(self, most_instances: int, inner: list[int]) -> None:
        """From a partial vector to several tiles and blocks. One run in fifty is empty."""
        for widths, heights in (([1, 2, 3, 5, 7], [1, 2, 3, 7]),
                                ([4, 8, 16, 32, 64], [1, 4, 6, 12]),
                                ([9, 15, 17, 31, 33, 47], [2, 5, 7, 13]),
                                ([65, 70, 97, 131, 263, 601], [7, 13, 25, 53, 101])):
            run = {"deep": self.pick(1, 2, 3), "rows": self.pick(*heights),
                   "cols": self.pick(*widths), "inner": self.pick(*inner)}
            if len(self.range) == 1 and run["cols"] > 64:
                run["cols"] = min(most_instances, run["cols"] * run["rows"]) | 1
            layers = run["deep"] if len(self.range) == 3 else 1
            run["rows"] = max(1, min(run["rows"], most_instances // run["cols"] // layers))
            for size, members in self.group.items():
                run[size] += -run[size] % members
            run["group_cols"] = self.group.get("cols", 1)
            if self.chance(0.02):
                run[self.pick(*self.scope.axes)] = 0
            self.runs.append(run)

    def finish(self) -> "Kernel":
        def declaration(parameter: Array | Variable) -> str:
            name = parameter.name if isinstance(parameter, Array) else parameter.text
            return f"{'const ' * (name in self.constants)}{parameter.type} {name}"

        parameters = ", ".join(map(declaration, self.parameters))
        group = [str(members) for members in self.group.values()]
        if "group_cols" in self.constants:
            group[-1] = "group_cols"
        type, name = self.result
        sections = joined(self.setup)
        if self.range:
            sections = node(None, "SETUP:\n#BODY:\n@range [#];\n##", sections,
                            ", ".join(self.range),
                            f"@group [{', '.join(group)}];\n" if group else "", joined(self.body))
        source = node(None, "#kernel # #(#)\n{\n##}\n", joined(self.declarations), type, self.name,
                      parameters, sections, f"return {name};\n" if name else "")
        runs = [line("// run #: #", self.name, self._arguments(sizes)) for sizes in self.runs]
        return Kernel(self.name, joined([*runs, source]))

    def _arguments(self, sizes: Sizes) -> str:
        def value(extent: str) -> int:
            return sum(sizes[term] if term in sizes else int(term) for term in extent.split("+"))

        arguments = [str(self.random.randrange(1000)),
                     "dyadic" if self.fuses and self.is_dyadic else "any"]
        for each in self.parameters:
            if isinstance(each, Array):
                arguments.append("x".join(str(value(extent)) for extent in each.extents))
            else:
                arguments.append(str(sizes.get(each.text, "?")))
        return " ".join(arguments)


@dataclass
class Kernel:
    """A finished one, with the `// run` lines that compare.cc reads."""

    name: str
    tree: Node

    def text(self, edits: Edits | None = None) -> str:
        return indented(self.tree.text(edits or {}))
