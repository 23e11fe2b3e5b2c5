"""Recovers the texture of a ring from eight pictures of it, starting from grey."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image  # type: ignore[import]

import bacon

sys.path.append(str(Path(__file__).parents[1] / "common"))
from adam import Adam  # noqa: E402

SUN = (0.35, 0.55, 0.25)
EYES = [(4.4 * np.cos(turn), 3 * (-1) ** number, 4.4 * np.sin(turn))
        for number, turn in enumerate(np.linspace(1, 1 + 2 * np.pi, 8, endpoint=False))]


def ring(around: int = 96, across: int = 48) -> bacon.Mesh:
    u, v = np.meshgrid(np.linspace(0, 1, around + 1), np.linspace(0, 1, across + 1))
    outward = np.stack([np.cos(2 * np.pi * u), 0 * u, np.sin(2 * np.pi * u)], -1)
    normals = (outward * np.cos(2 * np.pi * v)[..., None]
               + np.sin(2 * np.pi * v)[..., None] * (0, 1, 0))
    corners = 1 + np.arange(u.size).reshape(u.shape)[:-1, :-1].reshape(-1, 1)
    with tempfile.NamedTemporaryFile("w", suffix=".obj") as file:
        np.savetxt(file, (1.1 * outward + 0.55 * normals).reshape(-1, 3), "v %f %f %f")
        np.savetxt(file, normals.reshape(-1, 3), "vn %f %f %f")
        np.savetxt(file, np.stack([u, v], -1).reshape(-1, 2), "vt %f %f")
        faces = corners + (0, around + 1, around + 2, 1)
        np.savetxt(file, faces.repeat(3, axis=1), "f" + 4 * " %d/%d/%d")
        file.flush()
        return bacon.Mesh.load(file.name)


def pattern(rows: int) -> Any:
    """Pale spots on bands of colour."""
    u, v = np.meshgrid(*(np.linspace(0, 2 * np.pi, n, endpoint=False) for n in (2 * rows, rows)))
    bands = 0.4 + 0.37 * np.cos((3 * u + v)[..., None] + (0, 1.3, 2.8))
    spots = np.clip(6 * (np.cos(14 * u) + np.cos(7 * v) - 1.1), 0, 1)[..., None]
    return bands + spots * (0.9 - bands)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=320, help="pixels across a picture")
    parser.add_argument("--steps", type=int, default=100, help="of the optimiser")
    parser.add_argument("--output", "-o", default="recovered.png")
    options = parser.parse_args()

    kernels = bacon.load(Path(__file__).with_name("RecoverTexture.bc"))
    mesh, truth = ring(), pattern(options.size // 4)
    photos = kernels.render(mesh, truth, SUN, EYES, options.size)
    texture = np.full(truth.shape, 0.4, np.float32)
    shown = [photos[0], kernels.render(mesh, texture, SUN, EYES, options.size)[0]]
    optimiser = Adam(texture, rate=0.03)
    losses = []
    for _ in range(options.steps):
        found = kernels.mismatch_gradient(mesh, texture, SUN, EYES, photos)
        optimiser.step(found.texture)
        losses.append(found.result)
    shown.append(kernels.render(mesh, texture, SUN, EYES, options.size)[0])

    print(f"The mismatch fell to {losses[-1] / losses[0]:.2%} of the first.")
    print(f"A texel is off by {np.abs(texture - truth).mean():.3f} on average.")
    light = np.clip(np.concatenate(shown, axis=1), 0, 1)
    Image.fromarray((255 * light ** (1 / 2.2)).astype(np.uint8)).save(options.output)


if __name__ == "__main__":
    main()
