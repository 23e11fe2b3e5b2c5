"""A kernel's types as plain data, and what converts their values."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Raw = Any  # As native/values.hh describes it.


class Field(NamedTuple):
    name: str
    type: Type
    offset: int
    default: Raw


class Type(NamedTuple):
    kind: str
    name: str
    scope: str  # Its namespaces, each with "::". The library's is "Bacon::".
    size: int
    scalar: str
    extent: int  # A vector's width, a C array's length or an array's rank.
    element: Type | None
    fields: tuple[Field, ...]
    enumerators: tuple[tuple[str, int], ...]

    @staticmethod
    def from_native(description: tuple[Any, ...]) -> Type:
        given = Type(*description)
        return given._replace(
            element=given.element and Type.from_native(given.element),
            fields=tuple(Field(name, Type.from_native(type), offset, default)
                         for name, type, offset, default in given.fields))

    @property
    def is_plain(self) -> bool:
        if self.kind == "struct":
            return all(field.type.is_plain for field in self.fields)
        return self.kind in ("number", "enum", "c_array")


def python_names(names: Iterable[str], is_reserved: Callable[[str], bool] = keyword.iskeyword
                 ) -> list[str]:
    """Adds underscores to each name that is reserved, until it is free."""
    given = list(names)
    taken = set(given)
    for position, name in enumerate(given):
        if name and not is_reserved(name):
            continue
        while name in taken:
            name += "_"
        taken.add(name)
        given[position] = name
    return given


class Place(NamedTuple):
    """Where a value is going."""

    function: str
    path: str
    type_name: str
    call: Any = None  # A `Call`, if the function is a kernel.

    def inner(self, step: str, type_name: str) -> Place:
        return Place(self.function, self.path + step, type_name, self.call)

    def __str__(self) -> str:
        return f"{self.function}(): '{self.path}' ({self.type_name})"


def described(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}"
    return "None" if value is None else f"'{type(value).__name__}'"
