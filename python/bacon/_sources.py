"""Sees as a NumPy array whatever holds one, with no copy."""

from typing import Any

import numpy as np

from . import _native
from ._types import Array, Place

DLPACK_ON_CPU = (1, 3)  # Ordinary memory, and that which CUDA has pinned.
DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
DLPACK_BFLOAT = 4


class Exported:
    """Keeps a DLPack capsule, and so its memory, for as long as an array stands on it."""

    def __init__(self, tensor: Any) -> None:
        if tensor.__dlpack_device__()[0] not in DLPACK_ON_CPU:
            raise BufferError("it is not in the CPU's memory")
        if getattr(tensor, "is_neg", bool)():  # PyTorch would export it without its sign.
            raise BufferError("it is negated lazily; use tensor.resolve_neg()")
        try:
            self.capsule = tensor.__dlpack__(max_version=(1, 0))
        except TypeError:  # The older protocol has no such argument.
            self.capsule = tensor.__dlpack__()
        address, is_read_only, code, bits, lanes, shape, strides = _native.read_dlpack(self.capsule)
        if code not in DLPACK_KINDS or bits % 8 or lanes != 1:
            name = "bfloat16" if code == DLPACK_BFLOAT else f"DLPack's type {code} of {bits} bits"
            raise BufferError(f"no kernel can read {name}")
        size = bits // 8
        self.__array_interface__ = {
            "version": 3, "shape": shape, "typestr": f"={DLPACK_KINDS[code]}{size}",
            "data": (address or size, is_read_only),  # An empty one may have no address.
            "strides": strides and tuple(stride * size for stride in strides)}


def shared_array(value: Any, place: Place) -> Array | None:
    """None if it has no memory to share, as a list has not."""
    if isinstance(value, (np.ndarray, np.generic)):
        if hasattr(value, "filled") and np.any(getattr(value, "mask", False)):
            raise ValueError(f"{place} is given masked values; pass array.filled(value)")
        return np.asarray(value)
    try:
        return np.asarray(memoryview(value))
    except (TypeError, ValueError, BufferError):
        if not hasattr(value, "__dlpack__"):
            return None
    try:
        return np.asarray(Exported(value))
    except (BufferError, RuntimeError, TypeError) as error:
        raise TypeError(f"{place} cannot be used: {error}") from None
