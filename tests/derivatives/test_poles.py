"""Infinite slopes that meet slopes of zero in another step, or in another trip of a loop."""

import re
import subprocess
from pathlib import Path
from typing import Any

import bacon
import numpy as np
import pytest
from bacon._compiler import PROGRAM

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


@pytest.mark.parametrize("name", AT_ONE)
def test_a_call_that_meets_no_pole(kernels: Any, name: str) -> None:
    found = getattr(kernels, name + "_gradient")([1, 1], [1, 0])
    np.testing.assert_allclose(found.a, [AT_ONE[name], 0], rtol=1e-5)


@pytest.mark.parametrize(("stored", "used", "counted"), [
    ("sqrt(a[$x])", "@reduce total += cos(r[$x]);", "always"),
    ("sqrt(a[$x])", "for (int i = 0; i < $x; ++i) @reduce total += cos(r[i]);", "at a pole"),
    ("sqrt(a[$x])", "@reduce total += a[$x] * r[$x];", "never"),
    ("sqrt(a[$x] * a[$x] + 1e-6f) / max(a[$x], 1e-6f)", "@reduce total += cos(r[$x]);", "never"),
])
def test_uses_are_counted_only_where_they_must_be(
    tmp_path: Path, stored: str, used: str, counted: str
) -> None:
    source = tmp_path / "Counted.bc"
    source.write_text(f"""kernel float counted(Array<float> a) {{
        Array<float> r[a.size];
        float total = 0;
        @range [a.size] {{ r[$x] = {stored}; }}
        @range [a.size] {{ {used} }}
        return total;
    }}
    @gradient counted(a);""")
    code = subprocess.check_output([PROGRAM, "--check", "--print-after=gathers", source],
                                   stderr=subprocess.STDOUT, text=True)
    indents = set(re.findall(r"^( +)declare @uses_of_r", code, re.MULTILINE))
    assert indents == {"always": {"  "}, "at a pole": {"    "}, "never": set()}[counted]
