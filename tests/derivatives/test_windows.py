"""Sums that are collected along rows, or for several arrays at once."""

import re
import subprocess
from pathlib import Path
from typing import Any

import bacon
import numpy as np
import pytest
from bacon._compiler import PROGRAM

from differences import check

SOURCE = Path(__file__).with_name("Windows.bc")
random = np.random.default_rng(3)


def uniform(*shape: int) -> Any:
    return random.uniform(-1, 1, shape)


@pytest.fixture(scope="module")
def kernels() -> Any:
    return bacon.load(SOURCE)


@pytest.mark.parametrize("taps", [(0, 3), (1, 1), (2, 9), (5, 4), (7, 3), (13, 2)])
@pytest.mark.parametrize("size", [(0, 5), (1, 1), (4, 3), (11, 70), (5, 2100)])
def test_a_filter_on_an_image(kernels: Any, size: tuple[int, int], taps: tuple[int, int]) -> None:
    check(kernels, "clamped", picture=uniform(*size), filter=uniform(*taps))


@pytest.mark.parametrize("end", [-5, 30, 4100, 2**31 - 1])
@pytest.mark.parametrize("size, taps", [(9, 9), (40, 1), (4200, 7)])
def test_a_filter_with_wrapping_and_a_test(kernels: Any, size: int, taps: int, end: int) -> None:
    given = dict(signal=uniform(size), taps=uniform(taps), gains=uniform(taps + 2))
    check(kernels, "wrapped", end=end, **given)


@pytest.mark.parametrize("rows, bands, taps", [(7, 3, 3), (1, 2, 9), (0, 99, 3), (5, 0, 2)])
def test_a_deep_window(kernels: Any, rows: int, bands: int, taps: int) -> None:
    given = dict(input=uniform(2, 9, 40), weights=uniform(3, taps, 4))
    check(kernels, "layer", rows=rows, bands=bands, **given)


def test_arrays_of_different_sizes_in_one_launch(kernels: Any) -> None:
    found = check(kernels, "pairs", places=9 * uniform(37, 3), charges=uniform(50))
    assert not found["places"][:, 2].any() and not found["charges"][37:].any()


def derived_code(folder: Path, body: str) -> str:
    """The IR of the gradient of a kernel that sums `body` over each `$x` and `j`."""
    (folder / "Sum.bc").write_text(f"""
        kernel float sum(Array<float> a, Array<float> b) {{
            float total = 0;
            @range [a.size] {{ for (int j = 0; j < b.size; ++j) {{ {body} }} }}
            return total;
        }}
        @gradient sum(b);""")
    return code_of(folder / "Sum.bc", "sum_gradient")


def code_of(source: Path, kernel: str) -> str:
    words = ["--check", "--oracle", "--print-after=gathers", str(source)]
    printed = subprocess.check_output([PROGRAM, *words], stderr=subprocess.STDOUT, text=True)
    return printed.split(f"kernel {kernel}")[-1].split("\nkernel ")[0]


def test_a_deep_window_tests_for_no_edges() -> None:
    gather = code_of(SOURCE, "layer_gradient").split("launch ")[-1]
    assert gather.count("loop ") == 3 and "less_equal" not in gather


def test_sums_that_move_alike_share_a_launch() -> None:
    assert code_of(SOURCE, "pairs_gradient").count("launch ") == 2


def test_the_taps_of_a_filter_share_a_loop_along_the_row(tmp_path: Path) -> None:
    code = derived_code(tmp_path, "@reduce total += b[j] * a[min($x + j, a.size - 1)];")
    assert re.search(r"loop \^\d+ %?[\w()]+(, float\(0\)){4} <spread>", code)


@pytest.mark.parametrize("use, is_regrouped", [("log(s)", True), ("s > 1 ? log(s) : 0", False)])
def test_a_total_is_computed_again_in_any_order_unless_it_decides_something(
    tmp_path: Path, use: str, is_regrouped: bool
) -> None:
    total = "float s = 0; for (int k = 0; k < b.size; ++k) s += exp(b[k]);"
    code = derived_code(tmp_path, f"{total} @reduce total += {use};")
    sums = re.findall(r"(%\d+): float = builtin %\d+ <exp>\n.* add .*\1(.*)", code)
    assert sums and any("any_order" in rest for _, rest in sums) == is_regrouped


def test_powers_of_a_root_need_no_guards_of_their_own(tmp_path: Path) -> None:
    code = derived_code(tmp_path, "const float r = sqrt(b[j] + $x); @reduce total += r * r * r;")
    assert "<sqrt>" in code and "not_equal" not in code
