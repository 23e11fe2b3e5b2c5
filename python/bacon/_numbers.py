"""Converts numbers if every one fits, as the readers of files do."""

import numbers
from typing import Any

import numpy as np

from ._sources import shared_array
from ._types import Array, Place, described


def at(index: tuple[Any, ...]) -> str:
    return f" at [{', '.join(map(str, index))}]" if index else ""


def as_numbers(value: Any, target: np.dtype[Any], place: Place) -> Array:
    array = shared_array(value, place)
    if array is None:
        try:
            array = np.asarray(value)
        except ValueError:
            raise ValueError(f"{place} is given rows of different lengths") from None
        if array.dtype.kind == "f" and target.kind in "iu" and isinstance(value, (list, tuple)):
            array = np.asarray(value, np.longdouble)  # A double would round the largest integers.
    if array.dtype.names == ("bfloat16",):
        array = np.asarray(array["bfloat16"].astype(np.uint32) << np.uint32(16)).view(np.float32)
    if array.dtype.kind == "O":
        for index, one in np.ndenumerate(array):
            if not isinstance(one, numbers.Real):
                raise TypeError(f"{place} takes real numbers, not {described(one)}{at(index)}")
        array = array.astype(np.longdouble)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{place} takes real numbers, not "
                        f"{described(array if array.ndim else value)}")
    return array


def misfits(source: Array, converted: Array) -> Array | None:
    """Marks the values that the conversion has done more than round to a float."""
    target = converted.dtype
    if source.size == 0 or np.can_cast(source.dtype, target):
        return None
    if target.kind == "f":
        infinite: Array = np.isinf(converted)
        return infinite & ~np.isinf(source) if infinite.any() else None
    low, high = (0, 1) if target.kind == "b" else (np.iinfo(target).min, np.iinfo(target).max)
    if source.dtype.kind != "f":
        if low <= int(source.min()) and int(source.max()) <= high:
            return None
        own = np.iinfo(source.dtype)
        outside: Array = (source < max(low, own.min)) | (source > min(high, own.max))
        return outside
    # Both limits are powers of two, and so exact as floats.
    fits: Array = (np.isfinite(source) & (np.floor(source) == source)
                   & (source >= np.float64(low)) & (source < np.float64(high + 1)))
    return ~fits


def convert(source: Array, into: Array, type_name: str, place: Place) -> None:
    with np.errstate(all="ignore"):
        into[...] = source
        wrong = misfits(source, into)
    if wrong is not None and wrong.any():
        index = np.unravel_index(np.argmax(wrong), wrong.shape)
        value = source[index]
        is_long_integer = source.dtype == np.longdouble and abs(value) < 1e30 and value % 1 == 0
        raise ValueError(f"{place}: {int(value) if is_long_integer else value!s}{at(index)} does "
                         f"not fit in type {type_name}")
