"""Source text as a tree, whose every simplification still ends and is still free of races."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    name: str
    element: "Type | None" = None  # Of a vector.
    width: int = 1
    fields: tuple["Type", ...] = ()  # Of a struct, named f0, f1, ...

    def __str__(self) -> str:
        return self.name

    @property
    def scalar(self) -> "Type":
        return self.element or self

    @property
    def is_float(self) -> bool:
        return self.scalar.name in ("float", "double")

    @property
    def is_scalar(self) -> bool:
        return not self.element and not self.fields

    def times(self, width: int) -> "Type":
        return Type(f"{self}{width}", self, width) if width > 1 else self


BOOL, CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE = map(
    Type, "bool char uchar short ushort int uint long ulong float double".split())
STATEMENT = Type("statement")  # Also a declaration at file scope.


@dataclass(eq=False)
class Node:
    """Shrinking leaves the text of a node alone, and may replace any node that has a type."""

    type: Type | None
    parts: list["Node | str"]

    def text(self, edits: "Edits") -> str:
        if self in edits:
            return edits[self].text(edits)
        return "".join(part if isinstance(part, str) else part.text(edits) for part in self.parts)

    def descendants(self, edits: "Edits") -> Iterator["Node"]:
        for part in self.parts:
            while isinstance(part, Node) and part in edits:
                part = edits[part]
            if isinstance(part, Node):
                yield part
                yield from part.descendants(edits)


Edits = dict[Node, Node]


def node(type: Type | None, template: str, *holes: object) -> Node:
    """Fills each # of the template with a node, or with the text of anything else."""
    first, *rest = template.split("#")
    parts: list[Node | str] = [first]
    for hole, text in zip(holes, rest, strict=True):
        parts += [hole if isinstance(hole, Node) else str(hole), text]
    return Node(type, parts)


def line(template: str, *holes: object) -> Node:
    return node(STATEMENT, template + "\n", *holes)


def joined(nodes: list[Node], separator: str = "", type: Type | None = None) -> Node:
    return node(type, separator.join("#" * len(nodes)), *nodes)


def indented(text: str) -> str:
    lines = []
    depth = 0
    for row in filter(None, text.splitlines()):
        is_label = row.endswith(":")
        lines.append(" " * (4 * (depth - row.startswith("}")) - 2 * is_label) + row)
        depth += row.count("{") - row.count("}")
    return "\n".join(lines) + "\n"
