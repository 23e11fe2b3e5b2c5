from pathlib import Path
from typing import Any

import bacon
import numpy as np
import pytest

from differences import check

random = np.random.default_rng(3)
IN_FLOAT: dict[str, Any] = dict(step=2e-3, tolerance=5e-3)
BALLS = np.array(
    [((0, 0, -9), 3), ((0.1, 0.2, -6), 2), ((9, 0, 0), 1)], [("center", "f4", 3), ("radius", "f4")]
)
VIEW: dict[str, Any] = dict(eye=(0.1, 0.2, 0.3), aim=(0.02, -0.03, -1.0))


@pytest.fixture(scope="module")
def kernels() -> Any:
    return bacon.load(Path(__file__).with_name("Library.bc"))


@pytest.mark.parametrize("size", (0, 50, 2500))
def test_sort_and_scan(kernels: Any, size: int) -> None:
    check(kernels, "ranked", step=1e-4, a=random.permutation(size) / 100.0)


def test_matrices(kernels: Any) -> None:
    check(
        kernels,
        "transformed",
        **IN_FLOAT,
        m=np.eye(4) * 3 + random.uniform(-1, 1, (4, 4)),
        axis=(1.0, 2.0, 2.0),
        angle=0.7,
    )


def test_hits_follow_the_ray_and_the_shape(kernels: Any) -> None:
    check(
        kernels,
        "shapes",
        **IN_FLOAT,
        **VIEW,
        balls=BALLS,
        box=dict(low=(-2.0, -2.0, -5.0), high=(2.0, 2.0, -4.0)),
        triangle=dict(a=(-3.0, -3.0, -3.0), b=(4.0, -2.0, -4.0), c=(0.0, 5.0, -5.0)),
    )


def test_meshes_trees_and_textures(kernels: Any) -> None:
    mesh = bacon.Mesh(
        np.array([[-1, -0.7, -3], [0.9, -1, -4], [1, 1, -3], [-1, 1, -2.5]]),
        faces=[[0, 1, 2], [0, 2, 3]],
    )
    texture = bacon.Texture(random.uniform(0, 1, (3, 3, 4)).astype(np.float32))
    check(kernels, "trees", **IN_FLOAT, **VIEW, mesh=mesh, balls=bacon.Bvh(BALLS), texture=texture)
