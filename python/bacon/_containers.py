"""Converts arrays and trees, and keeps track of the arrays that a call writes."""

import copy
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import _native
from ._errors import Error
from ._plain import Codec, Plain
from ._sources import shared_array
from ._types import Array, Place, Raw, Type, described

LONGEST_EXTENT = 2 ** 31 - 1


class Call:
    """What the conversion of one call's arguments has to know, and to undo."""

    def __init__(self, plugin: _native.Plugin, written_paths: frozenset[str]) -> None:
        self.plugin = plugin
        self.written_paths = written_paths
        self.written: list[tuple[Place, Array]] = []
        self.copies: list[tuple[Plain, Array, Array]] = []

    def require_separate(self) -> None:
        """The runtime sees to this itself, unless it is given copies."""
        for count, (place, array) in enumerate(self.written if self.copies else ()):
            for earlier, other in self.written[:count]:
                if np.shares_memory(array, other):
                    raise Error(f"in {place.function}: {earlier.path} and {place.path} are both "
                                "written, but are the same array or overlap")

    def copy_back(self) -> None:
        for element, stored, original in self.copies:
            element.copy_back(stored, original)


def with_padding(array: Array) -> Array | None:
    """If it is rows of a result of 3-vectors, a view of those with their fourth numbers."""
    whole = array.base
    memory = getattr(whole, "base", None)
    if not (isinstance(whole, np.ndarray) and isinstance(memory, _native.Memory)
            and memory.is_padded and array.dtype == whole.dtype and array.shape[-1:] == (3,)):
        return None
    padded: Array = as_strided(array, (*array.shape[:-1], 4))
    starts_a_vector = (array.ctypes.data - whole.ctypes.data) % (4 * array.itemsize) == 0
    return padded if starts_a_vector and padded.flags.c_contiguous else None


def overlaps_itself(array: Array) -> bool:
    """As a broadcast or a sliding window does."""
    span = array.itemsize
    strides = [abs(stride) for stride in array.strides]
    for stride, extent in sorted(zip(strides, array.shape)):
        if extent > 1 and stride < span:
            return array.size > 0
        span += stride * (extent - 1)
    return False


class Container(Codec):
    def __init__(self, type: Type, element: Plain) -> None:
        super().__init__(type)
        self.element = element
        self.rank = type.extent

    def store(self, value: Any, place: Place) -> Array:
        is_padded = self.element.stored.shape != self.element.dtype.shape
        if is_padded and isinstance(value, np.ndarray) and value.ndim == self.rank + 1:
            padded = with_padding(value) if value.dtype == self.element.stored.base else None
            if padded is not None:
                return padded
        if max(getattr(value, "shape", ()), default=0) > LONGEST_EXTENT:
            raise ValueError(f"{place} cannot have an extent above {LONGEST_EXTENT}")
        return self.element.store(value, self.rank, place)

    def encode(self, value: Any, place: Place) -> Raw:
        if place.call is None or place.path not in place.call.written_paths:
            return self.store(value, place)
        original = shared_array(value, place)
        if original is None:
            raise TypeError(f"{place} is written, so it must be an array, not {described(value)}")
        if not self.element.is_same_type(original.dtype):
            wanted = self.element.stored.base
            raise TypeError(f"{place} is written, so it must hold "
                            f"{f'{self.element.type.name}.dtype' if wanted.names else wanted}, "
                            f"not {original.dtype}")
        if not original.flags.writeable:
            raise TypeError(f"{place} is written, but is given a read-only array")
        if overlaps_itself(original):
            raise TypeError(f"{place} is written, but is given elements that share their memory")
        stored = self.store(original, place)
        place.call.written.append((place, original))
        if not np.may_share_memory(stored, original):
            place.call.copies.append((self.element, stored, original))
        return stored

    def decode(self, raw: Raw) -> Any:
        extents, memory = raw or ((0,) * self.rank, None)
        return self.element.shown(np.ndarray(extents, self.element.stored, memory))


class Bvh:
    """A copy of some shapes. The first call that takes it builds a tree over them, for later ones.

    A kernel also takes the shapes themselves, and then builds a tree in each call.
    """

    __module__ = "bacon"

    def __init__(self, shapes: Any = ()) -> None:
        self._shapes = copy.deepcopy(shapes)
        # Each file of kernels may have a `bounds` of its own.
        self._trees: WeakKeyDictionary[_native.Plugin, dict[Codec, _native.Tree]]
        self._trees = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return Bvh, (self._shapes,)


class Tree(Container):
    def encode(self, value: Any, place: Place) -> Raw:
        if not isinstance(value, Bvh):
            return _native.Tree(self.store(value, place), self.element.type.size)
        trees = value._trees.setdefault(place.call.plugin, {})
        if self not in trees:
            trees[self] = self.encode(value._shapes, place)
        return trees[self]

    def decode(self, raw: Raw) -> Any:
        return Bvh()
