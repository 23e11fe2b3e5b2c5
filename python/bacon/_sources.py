"""Sees as a NumPy array whatever holds one, with no copy."""

from typing import Any

import numpy as np

from . import _native
from ._types import Array, Place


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
        return np.asarray(memoryview(_native.buffer_of_tensor(value)))
    except (BufferError, RuntimeError, TypeError) as error:
        raise TypeError(f"{place} cannot be used: {error}") from None
