"""In double against differences, and then in float against double."""

from pathlib import Path
from typing import Any

import bacon
import numpy as np
import pytest

from differences import as_argument, check, numbers_in, plain, random_like

random = np.random.default_rng(2)
PARTICLE = [("position", "f8", 3), ("velocity", "f8", 3), ("colour", "i4"), ("mass", "f8")]


def uniform(*shape: int) -> Any:
    return random.uniform(-1, 1, shape)


def particles(count: int) -> Any:
    return np.array(
        [(uniform(3) + (i, 0, 0), uniform(3), i, 2 + uniform()) for i in range(count)], PARTICLE
    )


CASES: dict[str, dict[str, Any]] = {
    "network_loss": dict(
        net=dict(
            first=uniform(9, 33),
            second=uniform(33, 5),
            first_bias=uniform(33),
            second_bias=uniform(5),
        ),
        samples=uniform(70, 9),
        labels=random.integers(0, 5, 70, np.int32),
    ),
    "springs": dict(
        particles=particles(20),
        links=np.array([(i, (i + 1) % 20) for i in range(19)], np.int32),
        stiffness=1.5,
        steps=40,
    ),
    "warp": dict(picture=uniform(18, 35), flow=3 * uniform(18, 35, 2)),
    "convolution": dict(input=uniform(2, 3, 9, 37), filters=uniform(4, 3, 3, 3)),
    "energy": dict(positions=9 * uniform(1100, 3), masses=uniform(1100) + 2),
}


@pytest.fixture(scope="module")
def doubles() -> Any:
    return bacon.load(Path(__file__).with_name("Models.bc"), define={"REAL": "double"})


@pytest.fixture(scope="module")
def floats() -> Any:
    return bacon.load(Path(__file__).with_name("Models.bc"), define={"REAL": "float"})


@pytest.mark.parametrize("name", CASES)
def test_doubles_agree_with_differences(doubles: Any, name: str) -> None:
    check(doubles, name, tolerance=1e-5, **CASES[name])


@pytest.mark.parametrize("name", CASES)
def test_floats_agree_with_doubles(doubles: Any, floats: Any, name: str) -> None:
    arguments = plain(CASES[name])
    result = plain(getattr(doubles, name)(**as_argument(arguments)))
    if result.ndim > 0:
        arguments["d_result"] = random_like(result, random)
    rough, precise = (
        plain(getattr(kernels, name + "_gradient")(**as_argument(arguments)))
        for kernels in (floats, doubles)
    )
    for own, wanted in zip(numbers_in(rough), numbers_in(precise), strict=True):
        assert np.abs(own - wanted).max() <= 1e-3 * np.abs(wanted).max()


def test_integer_fields_have_no_derivative(doubles: Any) -> None:
    assert not check(doubles, "springs", **CASES["springs"])["particles"]["colour"].any()
