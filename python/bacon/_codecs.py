"""Gives each type its codec."""

from __future__ import annotations

import copyreg
import functools
from typing import Any, ClassVar, cast

from ._containers import Container, Tree
from ._plain import CArray, Codec, Enumeration, Number, Plain
from ._structs import Holder, Matrix, PlainStruct
from ._types import Place, Raw, Type, described


class Asset:
    """The base of `Mesh` and its kin."""

    _classes: ClassVar[dict[str, type[Asset]]] = {}
    _native: Any

    def __init_subclass__(cls) -> None:
        Asset._classes.setdefault(cls.__name__, cls)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; load or make it in each "
                        "process")

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()


class AssetCodec(Codec):
    def encode(self, value: Any, place: Place) -> Raw:
        if not isinstance(value, Asset._classes[self.type.name]):
            raise TypeError(f"{place} takes a bacon.{self.type.name}, not {described(value)}")
        return value._native

    def decode(self, raw: Raw) -> Any:
        return Asset._classes[self.type.name]()


def rebuild(type: Type, values: tuple[object, ...]) -> object:
    """Pickles name this, since no import can reach the class of a struct or an enum."""
    return cast(Any, codec_of(type)).python_class(*values)


@functools.cache
def codec_of(type: Type) -> Codec:
    """Equal types have one class, in all files of kernels."""
    if type.element:
        element = cast(Plain, codec_of(type.element))
        if type.kind == "c_array":
            return CArray(type, element)
        return (Tree if type.kind == "tree" else Container)(type, element)
    if type.kind == "number":
        return Number(type)
    if type.kind == "asset":
        return AssetCodec(type)
    if type.kind == "enum":
        named = Enumeration(type)
        copyreg.pickle(named.python_class, lambda member: (rebuild, (type, (member.value,))))
        return named
    if type.scope == "Bacon::" and type.name in ("mat2", "mat3", "mat4"):
        return Matrix(type, codec_of)
    fields = (PlainStruct if type.is_plain else Holder)(type, codec_of)
    copyreg.pickle(fields.python_class, lambda made: (rebuild, (type, (*vars(made).values(),))))
    return fields
