"""Finds what lies inside a square from the echoes at its rim, through hundreds of time steps."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image  # type: ignore[import]

import bacon

sys.path.append(str(Path(__file__).parents[1] / "common"))
from adam import Adam  # noqa: E402

USUAL, CONTRAST = 0.3, 0.03


def hidden(size: int) -> Any:
    """A stiff ring with a gap, around a soft spot."""
    x, y = np.meshgrid(*2 * [np.linspace(-1, 1, size)])
    ring = (np.abs(np.hypot(x, y) - 0.45) < 0.11) & ((x < 0) | (np.abs(y) > 0.16))
    return USUAL + CONTRAST * (1.0 * ring - (np.hypot(x, y) < 0.17))


def painted(stiffness: Any, places: Any) -> Any:
    """Red where it is stiff, blue where it is soft, and black at the places."""
    level = np.clip((stiffness - USUAL) / CONTRAST, -1, 1)[..., None]
    colours = 250 + np.abs(level) * (np.where(level > 0, (190, 45, 40), (35, 95, 175)) - 250)
    colours[places[:, 1], places[:, 0]] = 0
    return np.pad(colours.astype(np.uint8), ((1,), (1,), (0,)), constant_values=160)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=96, help="cells across the square")
    parser.add_argument("--time", type=int, default=420, help="time steps")
    parser.add_argument("--steps", type=int, default=80, help="of the optimiser")
    parser.add_argument("--output", "-o", default="tomography.png")
    options = parser.parse_args()

    kernels = bacon.load(Path(__file__).with_name("Tomography.bc"))
    turns = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    places = (options.size * (0.5 + 0.44 * np.stack([np.cos(turns), np.sin(turns)], 1))).astype(int)
    truth = hidden(options.size)
    recorded = kernels.echoes(truth, places, options.time)
    stiffness = np.full(truth.shape, USUAL, np.float32)
    optimiser = Adam(stiffness, rate=0.002)
    shown, losses = [painted(truth, places)], []
    for step in range(1, options.steps + 1):
        found = kernels.mismatch_gradient(stiffness, places, recorded)
        optimiser.step(found.stiffness)
        losses.append(found.result)
        if step in (options.steps // 10, options.steps):
            shown.append(painted(stiffness, places))

    print(f"The mismatch fell to {losses[-1] / losses[0]:.2%} of the first.")
    print(f"A cell is off by {np.abs(stiffness - truth).mean() / CONTRAST:.3f} of the contrast.")
    Image.fromarray(np.concatenate(shown, axis=1).repeat(3, 0).repeat(3, 1)).save(options.output)


if __name__ == "__main__":
    main()
