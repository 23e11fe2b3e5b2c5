"""Infinite slopes that meet slopes of zero in another step, or in another trip of a loop."""

from pathlib import Path
from typing import Any

import bacon
import numpy as np
import pytest

# The slope of each kernel by an element that it uses, where that is 1.
AT_ONE = {
    "squared": 1,
    "cancelled": (np.e - 1) / 2,
    "two_arrays": 1,
    "through_a_product": 0,
    "swapped": -np.sin(1) / 2,
    "overwritten": 1,
    "next_trip": 1,
    "from_setup": -np.sin(1) / 2,
    "to_setup": -np.sin(1) / 2,
    "in_vectors": 1,
    "inverted": -1 / 2,
}


@pytest.fixture(scope="module")
def kernels() -> Any:
    return bacon.load(Path(__file__).with_name("Poles.bc"))


@pytest.mark.parametrize("name", AT_ONE)
def test_a_pole_gives_nan_just_where_the_result_uses_it(kernels: Any, name: str) -> None:
    a, mask = np.tile(np.array([[0, 0, 1, 1], [1, 0, 1, 0]], np.float32), 9)
    found = getattr(kernels, name + "_gradient")(a, mask)
    assert np.isfinite(found.result)
    np.testing.assert_allclose(found.a, np.tile([np.nan, 0, AT_ONE[name], 0], 9), rtol=1e-5)
