"""Converts numbers, vectors, enums and C arrays, singly or as the elements of an array."""

import enum
import keyword
import struct
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

import numpy as np

from ._numbers import as_numbers, convert
from ._sources import shared_array
from ._types import Array, Place, Raw, Type, described, python_names

# The codes of both NumPy and `struct`.
CODES = {"bool": "?", "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i",
         "uint": "I", "long": "l", "ulong": "L", "half": "e", "float": "f", "double": "d"}
AXES = ("batch", "deep", "rows", "cols")


class Codec(ABC):
    def __init__(self, type: Type) -> None:
        self.type = type

    @abstractmethod
    def encode(self, value: Any, place: Place) -> Raw: ...

    @abstractmethod
    def decode(self, raw: Raw) -> Any: ...


class Plain(Codec):
    """Of what can be an array's element. Those are *stored* as kernels lay them out."""

    stored: np.dtype[Any]
    dtype: np.dtype[Any]  # As a struct's field. That of a 3-vector has no padding.

    @abstractmethod
    def store(self, values: Any, rank: int, place: Place) -> Array:
        """Gives the same memory if it is laid out rightly already."""

    def shown(self, stored: Array) -> Array:
        """The view that users get."""
        return stored

    def is_same_type(self, dtype: np.dtype[Any]) -> bool:
        return dtype.base.newbyteorder("=") == self.stored.base

    def copy_back(self, stored: Array, original: Array) -> None:
        original[...] = self.shown(stored)


def require_shape(shape: tuple[int, ...], rank: int, last: tuple[int, ...], place: Place) -> None:
    if len(shape) == rank + len(last) and shape[rank:] == last:
        return
    wanted = [*(("n",) if rank == 1 else AXES[len(AXES) - rank:]), *map(str, last)]
    if not wanted:
        raise TypeError(f"{place} takes one value, not an array of shape {shape}")
    comma = "," if len(wanted) == 1 else ""
    raise ValueError(f"{place} takes the shape ({', '.join(wanted)}{comma}), not {shape}")


def is_laid_out(array: Array) -> bool:
    return bool(array.flags.c_contiguous and array.flags.aligned)


class Number(Plain):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        self.scalar = np.dtype(CODES[type.scalar])
        self.last = (type.extent,) if type.kind == "number" and type.extent > 1 else ()
        self.is_padded = self.last == (3,)
        self.dtype = np.dtype((self.scalar, self.last))
        self.stored = np.dtype((self.scalar, (4,))) if self.is_padded else self.dtype
        self.packing = struct.Struct(CODES[type.scalar])
        self.surely_fits = {"bool": 0, "half": 65504}.get(type.scalar, 2 ** 53)

    def store(self, values: Any, rank: int, place: Place) -> Array:
        source = as_numbers(values, self.scalar, place)
        if source.shape == (0,) and rank > 0:  # An empty list cannot show its other dimensions.
            source = source.reshape((0,) * rank + self.last)
        require_shape(source.shape, rank, self.last, place)
        if source.dtype == self.scalar and is_laid_out(source) and not self.is_padded:
            return source
        stored = (np.zeros if self.is_padded else np.empty)(source.shape[:rank], self.stored)
        convert(source, self.shown(stored), self.type.scalar, place)
        return stored

    def shown(self, stored: Array) -> Array:
        return stored[..., :3] if self.is_padded else stored

    def encode(self, value: Any, place: Place) -> Raw:
        if type(value) in (int, float) and not self.last and abs(value) <= self.surely_fits:
            with suppress(struct.error):  # NumPy takes ten times as long, but can say why.
                return self.packing.pack(value)
        return self.store(value, 0, place).tobytes()

    def decode(self, raw: Raw) -> Any:
        if not self.last:
            return self.packing.unpack(raw)[0]
        return np.frombuffer(raw, self.scalar, self.last[0]).copy()


class Enumeration(Number):
    def __init__(self, type: Type) -> None:
        super().__init__(type)
        names = [name for name, _ in type.enumerators]
        own_names = python_names(names, is_reserved_in_enum)
        self.values = dict(type.enumerators)
        self.values |= {own: self.values[name] for own, name in zip(own_names, names)}
        make: Any = enum.IntEnum
        self.python_class = make(type.name, [(name, self.values[name]) for name in own_names],
                                 module="bacon")

    def store(self, values: Any, rank: int, place: Place) -> Array:
        names = np.asarray(values) if isinstance(values, (str, list, tuple)) else values
        if isinstance(names, np.ndarray) and names.dtype.kind == "U":
            values = np.reshape([self.named(str(name), place) for name in names.flat], names.shape)
        return super().store(values, rank, place)

    def named(self, name: str, place: Place) -> int:
        if name not in self.values:
            choices = ", ".join(self.python_class.__members__)
            raise ValueError(f"{place} has no enumerator '{name}'; it has {choices}")
        return self.values[name]

    def encode(self, value: Any, place: Place) -> Raw:
        if isinstance(value, enum.Enum) and type(value).__name__ != self.type.name:
            raise TypeError(f"{place} is given {value!r}")
        return super().encode(value, place)

    def decode(self, raw: Raw) -> Any:
        number = super().decode(raw)
        return self.python_class(number) if number in self.values.values() else number


def is_reserved_in_enum(name: str) -> bool:
    is_sunder = len(name) > 2 and name[0] == name[-1] == "_"
    return keyword.iskeyword(name) or name == "mro" or is_sunder


class CArray(Plain):
    def __init__(self, type: Type, element: Plain) -> None:
        super().__init__(type)
        self.element = element
        self.dtype = self.stored = np.dtype((element.stored.base,
                                             (type.extent, *element.stored.shape)))

    def store(self, values: Any, rank: int, place: Place) -> Array:
        source = shared_array(values, place)
        if source is not None and source.shape[rank:] == self.stored.shape:
            values = self.shown(source)  # A struct's dtype cannot hide the padding of these.
        stored = self.element.store(values, rank + 1, place)
        require_shape(stored.shape[:rank + 1], rank, (self.type.extent,), place)
        return stored

    def shown(self, stored: Array) -> Array:
        return self.element.shown(stored)

    def is_same_type(self, dtype: np.dtype[Any]) -> bool:
        return self.element.is_same_type(dtype)

    def copy_back(self, stored: Array, original: Array) -> None:
        is_padded = original.shape == stored.shape and stored.dtype.names is None
        self.element.copy_back(stored, self.shown(original) if is_padded else original)

    def encode(self, value: Any, place: Place) -> Raw:
        if isinstance(value, str) or not hasattr(value, "__len__"):
            raise TypeError(f"{place} takes {self.type.extent} values, not {described(value)}")
        return self.store(value, 0, place).tobytes()

    def decode(self, raw: Raw) -> Any:
        if self.stored.base.names is None:
            return self.shown(np.frombuffer(raw, self.stored)[0]).copy()
        size = self.element.type.size
        return [self.element.decode(raw[start:start + size]) for start in range(0, len(raw), size)]
