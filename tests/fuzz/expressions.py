"""Expressions of a given type, whose every result has the same bits on every device."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from draft import Array, Draft, Scope, Variable
from tree import BOOL, FLOAT, INT, LONG, UINT, ULONG, Node, Type, joined, node

EDGES = [127, 128, 255, 256, 32767, 65535, 65536, 2147483647, -128, -32768, -2147483647]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


@dataclass(frozen=True)
class Expressions:
    draft: Draft
    scope: Scope
    depth: int = 2
    uniform: bool = False  # Whether to use only what all instances share.

    @property
    def deeper(self) -> "Expressions":
        return replace(self, depth=self.depth - 1)

    def of(self, type: Type) -> Node:
        if type == BOOL:
            return self.condition()
        if self.depth <= 0:
            return self.leaf(type)
        forms: list[tuple[float, Callable[[Type], Node]]] = [
            (2, self.leaf), (1, self.choice), (1.5, self.call)]
        if not type.is_scalar:
            forms += [(2, self.composed)]
        if not type.fields:
            forms += [(7, self.real if type.is_float else self.integer), (1, self.converted)]
        return self.draft.weighted(*forms)(type)

    def place(self, variable: Variable) -> Node:
        return node(None, variable.text, *[self.deeper.of(INT)] * variable.text.count("#"))

    def variables(self, wanted: Callable[[Variable], bool]) -> list[Variable]:
        return [part for variable in self.scope.variables for part in variable.parts
                if wanted(part) and (part.uniform or not self.uniform)
                and (self.depth >= 0 or "#" not in part.text)]

    def leaf(self, type: Type) -> Node:
        def fits(found: Type) -> bool:
            return found == type or (type.is_scalar and found.is_scalar and self.draft.chance(0.15))

        def read(place: Node, found: Type) -> Node:
            return node(type, "#" if found == type else f"({type})#", place)

        elements = [(array, part) for array in self.scope.arrays
                    for part in Variable("", array.element).parts if fits(part.type)]
        if elements and self.depth >= 0 and self.draft.chance(0.3):
            array, part = self.draft.pick(*elements)
            return self.element(array, lambda at: read(node(None, "##", at, part.text), part.type))
        if type.is_scalar and self.depth >= 0 and self.draft.chance(0.02):
            return node(type, "(#)table[# & 3]", type, self.deeper.of(INT))
        variables = self.variables(lambda part: fits(part.type))
        if not variables and type.is_scalar:
            variables = self.variables(lambda part: part.type.is_scalar)
        if variables and self.draft.chance(0.8):
            variable = self.draft.pick(*variables, *variables[-4:] * 3)
            return read(self.place(variable), variable.type)
        return self.literal(type) if type.is_scalar else self.composed(type)

    def literal(self, type: Type) -> Node:
        pick = self.draft.pick
        if type.is_float:
            number = pick(0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.1, 3.0, -2.75, 7.3, 1e-3, 1e10)
            return node(type, "(##)", number, "f" if type == FLOAT else "")
        whole = pick(*EDGES) if self.draft.chance(0.12) else pick(0, 1, 1, 2, 3, 4, 5, 7, 8, -1, -3)
        if type in (LONG, ULONG) and self.draft.chance(0.2):
            whole *= 4294967291
        if type == INT and whole >= 0:
            return node(type, "#", whole)
        return node(type, "(#)(#)", type, whole)

    def composed(self, type: Type) -> Node:
        if type.fields:
            fields = [self.deeper.of(field) for field in type.fields]
            return node(type, "#{#}", type, joined(fields, ", "))
        if type.width > 4 and self.draft.chance(0.7):
            halves = [self.deeper.of(type.scalar.times(4)) for _ in range(2)]
            return node(type, "#(#, #)", type, *halves)
        count = self.draft.pick(1, type.width, type.width)
        return node(type, "#(#)", type,
                    joined([self.deeper.of(type.scalar) for _ in range(count)], ", "))

    def choice(self, type: Type) -> Node:
        inner = self.deeper
        if type.element in (INT, FLOAT) and self.draft.chance(0.5):
            mask = node(None, "# # #", inner.of(type), self.draft.pick(*COMPARISONS),
                        inner.of(type))
            if self.draft.chance(0.5):
                return node(type, "(# ? # : #)", mask, inner.of(type), inner.of(type))
            return node(type, "select(#, #, #)", inner.of(type), inner.of(type), mask)
        return node(type, "(# ? # : #)", inner.condition(), inner.of(type), inner.of(type))

    def one_of(self, names: list[str]) -> Node:
        if len(names) == 1:
            return node(None, names[0])
        return node(None, "# ? # : #", self.condition(), names[0], self.one_of(names[1:]))

    def converted(self, type: Type) -> Node:
        source = self.deeper.of(self.draft.scalar_type().times(type.width))
        if type.is_scalar and self.draft.chance(0.8):
            return node(type, "(#)#", type, source)
        saturates = not type.is_float and self.draft.chance(0.3)
        return node(type, "convert_##(#)", type, "_sat" if saturates else "", source)

    def call(self, type: Type) -> Node:
        usable = [helper for helper in self.draft.helpers
                  if (helper.result == type or (helper.result.is_scalar and type.is_scalar))
                  and (not helper.reads or helper.reads in self.scope.arrays)]
        if not usable:
            return self.leaf(type)
        helper = self.draft.pick(*usable)
        arguments = [node(None, helper.reads.name)] if helper.reads else []
        arguments += [self.deeper.of(parameter) for parameter in helper.parameters]
        if helper.changes:
            targets = [each for each in self.scope.writable() if each.type == helper.changes]
            if not targets or self.depth < 1:
                return self.leaf(type)
            arguments.append(self.place(self.draft.pick(*targets)))
        cast = "" if helper.result == type else f"({type})"
        return node(type, "##(#)", cast, helper.name, joined(arguments, ", "))

    def _operation(self, type: Type, template: str) -> Node:
        """Each # is a fresh operand. C promotes narrow scalars, so those are cast back."""
        operands = [self.deeper.of(type) for _ in range(template.count("#"))]
        promoted = type.is_scalar and type not in (INT, UINT, LONG, ULONG) and not type.is_float
        return node(type, f"({type}){template}" if promoted else template, *operands)

    def integer(self, type: Type) -> Node:
        if self.draft.chance(0.12):
            return self.quotient(type)
        count = self.draft.pick(1, 2, 3, 5, 7, 8, 15, 31, 33)
        return self._operation(type, self.draft.weighted(
            (6, "(# + #)"), (4, "(# - #)"), (4, "(# * #)"), (2, "(# & #)"), (1, "(# | #)"),
            (2, "(# ^ #)"), (1, "(# << #)"), (1, "(# >> #)"), (1, f"(# << {count})"),
            (1, f"(# >> {count})"), (1, "(~#)"), (1, "(-#)"), (2, "min(#, #)"), (2, "max(#, #)"),
            (1, f"min(max(#, ({type})2), ({type})9)"), (0.5, f"convert_{type}(abs(#))"),
            (0.3, "popcount(#)"), (0.3, "clz(#)"), (0.3, "mul_hi(#, #)"), (0.3, "rotate(#, #)"),
            (0.3, "add_sat(#, #)"), (0.2, "hadd(#, #)")))

    def quotient(self, type: Type) -> Node:
        pick = self.draft.pick
        operator, dividend = pick("/", "%"), self.deeper.of(type)
        cast = f"({type})" if type.is_scalar else ""
        if self.draft.chance(0.4):
            return node(type, "#(# # (#)(#))", cast, dividend, operator, type,
                        pick(1, 2, 3, 4, 7, 10, 16, -1, -4))
        if not type.is_scalar or self.draft.chance(0.4):
            return node(type, "#(# # (# | (#)1))", cast, dividend, operator, self.deeper.of(type),
                        type)
        if self.draft.may_fault and self.draft.chance(0.5):
            return node(type, "#(# # #)", cast, dividend, operator, self.deeper.of(type))
        divisor = self.deeper.leaf(type)
        return node(type, "#(# != 0 ? # # # : 1)", cast, divisor, dividend, operator, divisor)

    def real(self, type: Type) -> Node:
        factor = "whole(#)" if self.draft.fuses else "#"
        if type.is_scalar and self.draft.chance(0.08):
            vector = type.times(self.draft.pick(2, 3, 4))
            return node(type, f"dot({factor}, {factor})", self.deeper.of(vector),
                        self.deeper.of(vector))
        return self._operation(type, self.draft.weighted(
            (6, "(# + #)"), (4, "(# - #)"), (5, "times(#, #)" if self.draft.fuses else "(# * #)"),
            (1.5, f"({factor} * {factor} + #)"), (0.5, f"(# - {factor} * {factor})"),
            (1, "(# / #)"), (1, "(-#)"), (1, "fabs(#)"), (1, "sqrt(fabs(#))"), (1, "min(#, #)"),
            (1, "max(#, #)"), (0.5, "floor(#)"), (0.2, "ceil(#)"), (0.2, "trunc(#)"),
            (0.2, "rint(#)"), (0.3, "fma(#, #, #)"), (0.3, f"mix({factor}, {factor}, {factor})"),
            (1 if type.width == 3 else 0, f"cross({factor}, {factor})")))

    def condition(self) -> Node:
        draft, inner = self.draft, self.deeper
        if not self.uniform and draft.chance(0.15):
            return replace(self, uniform=True).condition()
        if self.depth > 0 and draft.chance(0.3):
            return node(BOOL, draft.pick("(# && #)", "(# || #)", "(!# && #)", "(# != #)"),
                        inner.condition(), inner.condition())
        if (flags := self.variables(lambda part: part.type == BOOL)) and draft.chance(0.3):
            return node(BOOL, "#", self.place(draft.pick(*flags)))
        comparison = draft.pick(*COMPARISONS)
        if self.scope.axes and not self.uniform and draft.chance(0.2):
            size, axis = draft.pick(*self.scope.axes.items())
            limit = draft.pick("0", "2", f"{size} - 1", f"{size} / 2", *self.scope.axes.values())
            return node(BOOL, "(# + # # #)", axis, draft.pick(0, 0, 1, -2), comparison, limit)
        if self.depth > 0 and draft.chance(0.04):
            vector = draft.pick(INT, FLOAT).times(draft.pick(2, 3, 4))
            return node(BOOL, "(#(# # #) != 0)", draft.pick("any", "all"), inner.of(vector),
                        comparison, inner.of(vector))
        if draft.chance(0.4):
            return node(BOOL, "((# & #) # 0)", inner.of(INT), draft.pick(1, 2, 3, 6),
                        draft.pick("==", "!="))
        type = draft.scalar_type()
        return node(BOOL, "(# # #)", inner.of(type), comparison, inner.of(type))

    def affine(self) -> Node:
        """An index that may be out of range."""
        pick = self.draft.pick
        if self.uniform or not self.scope.axes or self.draft.chance(0.2):
            return self.deeper.of(INT)
        axes = list(self.scope.axes.values())
        axis = pick(*axes, "$col" if "$col" in axes else axes[-1])
        if self.draft.chance(0.15):
            return node(None, pick("(# * #L + #)", "(int)(# * #L + #)"), axis,
                        pick(1, 1, 2, 2 ** 31, 2 ** 32, 2 ** 32 + 1),
                        pick(0, 1, -1, 2 ** 32, -2 ** 32, 2 ** 31, "(long)inner"))
        return node(INT, "(## + #)", pick("", "", "", "-", "2 * ", "3 * ", "65536 * "), axis,
                    pick(1, -1, 2, -3, 5, 250, 2147483640, *axes))

    def index(self, array: Array, dimension: int) -> Node:
        """One that is in range, but for a few in a kernel that may fault."""
        draft, size, extent = self.draft, array.extents[dimension], array.extent(dimension)
        if size == "256":
            return node(None, "(uchar)#", self.affine())
        if size.isdigit():
            return node(None, "(uint)# % #", self.affine(), size)
        if draft.may_fault and draft.chance(0.08):
            return self.affine()
        if size in self.scope.axes and not self.uniform and draft.chance(0.7):
            axis = self.scope.axes[size]
            return node(None, draft.weighted(
                (9, axis), (1, f"{extent} - 1 - {axis}"), (1, f"{axis} / 2"), (0.5, f"{axis} & ~1"),
                (1, f"max({axis} - 1, 0)"), (1, f"min({axis} + 2, {extent} - 1)"),
                (1, f"({axis} + 1) % {extent}"), (0.5, f"(long){axis}"), (0.5, f"(uint){axis}")))
        if draft.chance(0.25):
            return node(None, draft.pick("0", f"{extent} - 1", f"{extent} / 2"))
        return node(None, draft.pick("clamp((int)#, 0, # - 1)", "(uint)# % #"), self.affine(),
                    extent)

    def element_of(self, array: Array) -> Node:
        indices = [self.index(array, dimension) for dimension in range(len(array.extents))]
        return node(None, "#[#]", array.name, joined(indices, ", "))

    def element(self, array: Array, use: Callable[[Node], Node]) -> Node:
        """`use` of an element, at times behind a test of an index that may be out of range."""
        if not self.draft.chance(0.2):
            return use(self.element_of(array))
        indices = [self.index(array, dimension) for dimension in range(len(array.extents))]
        dimension = self.draft.pick(-1, -1, 0)
        wild = indices[dimension] = self.affine()
        value = use(node(None, "#[#]", array.name, joined(indices, ", ")))
        assert value.type
        return node(value.type, "(# >= 0 && # < # ? # : #)", wild, wild, array.extent(dimension),
                    value, replace(self, depth=-1).leaf(value.type))
