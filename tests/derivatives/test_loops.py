from pathlib import Path
from typing import Any

import bacon
import numpy as np
import pytest

from differences import check

random = np.random.default_rng(1)
TRIPS = (0, 1, 15, 16, 17, 257, 300)


def uniform(*shape: int) -> Any:
    return random.uniform(-1, 1, shape)


@pytest.fixture(scope="module")
def kernels() -> Any:
    return bacon.load(Path(__file__).with_name("Loops.bc"))


@pytest.mark.parametrize("n", (*TRIPS, 4100))
def test_a_variable_that_a_loop_overwrites(kernels: Any, n: int) -> None:
    check(kernels, "overwritten", a=uniform(21), n=n)


def test_nested_loops_whose_lengths_are_data_with_continue_and_break(kernels: Any) -> None:
    check(kernels, "nested", a=uniform(37), counts=random.integers(0, 40, 37, np.int32))


def test_a_loop_that_runs_until_it_converges(kernels: Any) -> None:
    assert kernels.root_gradient(4.0).square == pytest.approx(0.25)


def test_infinities_on_the_side_that_is_not_taken(kernels: Any) -> None:
    assert np.isfinite(check(kernels, "not_taken", a=uniform(40))["a"]).all()
    assert kernels.not_taken_gradient([1.0], [0.0]).a == [1]


@pytest.mark.parametrize("n", TRIPS)
def test_arrays_that_are_updated_in_place(kernels: Any, n: int) -> None:
    check(kernels, "in_place", a=uniform(19), b=uniform(19), n=n)


def test_an_instance_that_reads_back_its_own_row(kernels: Any) -> None:
    check(kernels, "sweeps", m=uniform(19, 23))


@pytest.mark.parametrize("n", (0, 1, 40))
def test_a_row_for_each_time_step(kernels: Any, n: int) -> None:
    check(kernels, "trajectory", start=uniform(21), pull=0.3, n=n)


def test_an_array_that_is_passed_twice(kernels: Any) -> None:
    check(kernels, "passed_twice", a=uniform(9) / 4 + 1, n=3)


def test_the_derivative_goes_to_the_write_that_wins(kernels: Any) -> None:
    a = np.array([2.0, 3.0, 3.0, -1.0])
    found = kernels.collisions_gradient(np.ones(4), a, [0, 0, 0, 1])
    winner = np.sqrt(found.result[0] - 9)
    assert winner in (2, 3)
    assert found.a[:3].sum() == 2 * winner + 3
    assert found.a[3] == -2


def test_steps_that_run_until_they_converge(kernels: Any) -> None:
    check(kernels, "relax", start=uniform(7, 9), rate=0.2)
