"""Times five gradients against their results alone, and against JAX, Taichi and Warp.

Then times other ways to write four of them, against their results alone.
"""

import argparse
import importlib
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import bacon
from contest import IDLE_SECONDS
from report import table

SOURCE = Path(__file__).with_name("Losses.bc")
PEERS = ["JAX", "Taichi", "Warp"]
TOLERANCE = 5e-3  # Of the largest error, over the largest derivative.
HOPELESS = 3  # A peer that takes so many times as long as another gets no more turns.
random = np.random.default_rng(1)


def floats(*shape: int, low: float = -1, high: float = 1) -> Any:
    return low + (high - low) * random.random(shape, np.float32)


def vectors(count: int) -> Any:
    """With the room that a `float3` has, so that no call has to copy them."""
    return floats(count, 4)[:, :3]


def membrane(size: int, steps: int) -> list[Any]:
    return [np.pad(floats(size - 2, size - 2), 1), floats(size, size, low=0.1, high=0.4), steps]


class Row(NamedTuple):
    title: str
    kernel: str
    arguments: Callable[[], list[Any]]
    varying: list[str] = []  # The first parameters, whose derivatives the peers must agree on.


ROWS = [
    Row("product, n = 600", "product", lambda: [floats(600, 600), floats(600, 600)], ["a", "b"]),
    Row("7 x 7 convolution of 1000 x 1000", "convolution",
        lambda: [floats(1000, 1000), floats(7, 7)], ["picture", "filter"]),
    Row("softmax loss, 4,096 x 1,000", "softmax",
        lambda: [floats(4096, 1000), random.integers(0, 1000, 4096, np.int32)], ["scores"]),
    Row("energy of 4,096 bodies", "energy", lambda: [vectors(4096), floats(4096, low=0)],
        ["positions"]),
    Row("200 steps of a wave, 256 x 256", "wave", lambda: membrane(256, 200),
        ["start", "stiffness"]),
]
COUSINS = [
    Row("7 x 7 filter on an `Image2D` of 1024 x 1024", "blur",
        lambda: [floats(1024, 1024), floats(7, 7)]),
    Row("3 x 3 filter of fixed size, 1024 x 1024", "three",
        lambda: [floats(1024, 1024), floats(3, 3)]),
    Row("63 taps along a million samples", "fir", lambda: [floats(1000000), floats(63)]),
    Row("5 x 5 x 5 filter of 100 x 100 x 100", "volume",
        lambda: [floats(100, 100, 100), floats(5, 5, 5)]),
    Row("3 x 3 layer from 16 channels to 32, 128 x 128", "layer",
        lambda: [floats(16, 130, 130), floats(32, 16, 3, 3)]),
    Row("softmax loss with a plain sum, 4,096 x 512", "plain",
        lambda: [floats(4096, 512), random.integers(0, 512, 4096, np.int32)]),
    Row("3,000 bodies, by places and masses", "pairs",
        lambda: [vectors(3000), floats(3000, low=0), 0.01]),
    Row("4,096 bodies in a table, each pair once", "triangle",
        lambda: [floats(4096, 3), floats(4096, low=0)]),
    Row("3,000 atoms, an instance for each pair", "jones",
        lambda: [floats(3000), floats(3000), 0.2]),
    Row("diffusion on an `Image2D`, by its rate, 256 x 256", "diffusion",
        lambda: [floats(256, 256), floats(256, 256), 0.2, 200]),
    Row("a string of 100,000 points, updated in place", "string",
        lambda: [floats(100000), floats(100000, low=0.5), 0.5, 200]),
    Row("a wave with a called kernel for each step, 384 x 384", "ripple",
        lambda: [floats(384, 384), 0.5, 200]),
    Row("a wave that wraps around, 256 x 256", "torus",
        lambda: [floats(256, 256), floats(256, 256, low=0.3, high=0.6), 200]),
    Row("a wave in 48 x 48 x 48", "room",
        lambda: [floats(48, 48, 48), floats(48, 48, 48, low=0.1, high=0.3), 200]),
    Row("a wave that divides by its density, 256 x 256", "dense", lambda: membrane(256, 200)),
    Row("the wave of the first table, 1024 x 1024", "wave", lambda: membrane(1024, 200)),
]


def seconds_of(side: Callable[[], object], repeat: int) -> float:
    time.sleep(IDLE_SECONDS)
    return min(timeit.repeat(side, number=1, repeat=repeat))


def contest(kernels: Any, row: Row, peers: list[str], rounds: int) -> list[float]:
    """The best seconds of the result alone, of the gradient with it, and of each peer's."""
    alone, together = getattr(kernels, row.kernel), getattr(kernels, row.kernel + "_gradient")
    arguments = row.arguments()
    shape = np.shape(alone(*arguments))
    weights = [floats(*shape)] if shape else []
    ours = together(*weights, *arguments)
    sides: list[Callable[[], Any]] = [lambda: alone(*arguments),
                                      lambda: together(*weights, *arguments)]
    for peer in peers:
        module = importlib.import_module(f"by_{peer.lower()}")
        run, fetch = getattr(module, row.kernel)(*weights, *arguments)
        sides.append(run)
        run()
        for name, theirs in zip(row.varying, fetch(), strict=True):
            own = getattr(ours, name)
            if not np.abs(theirs - own).max() <= TOLERANCE * np.abs(own).max():
                sys.exit(f"{row.title}: {peer} gives another derivative by {name}")
    best = [float("inf")] * len(sides)
    for _ in range(rounds):
        for number, side in enumerate(sides):
            if number < 2 or not HOPELESS * min(best[2:]) < best[number] < float("inf"):
                best[number] = min(best[number], seconds_of(side, 5 if number < 2 else 2))
    return best


def megabytes_for(steps: int) -> float:
    """What the wave's gradient adds to the peak of a process of its own."""
    script = f"""if True:
        import resource, bacon, gradients
        gradient = bacon.load(gradients.SOURCE).wave_gradient
        gradient(*gradients.membrane(8, 1))
        arguments = gradients.membrane(512, {steps})
        before = int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
        gradient(*arguments)
        peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
        print(int(peak.split()[1]) * 1024 - before)"""
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=SOURCE.parent)
    return int(printed) / 1e6


def time_cousins(rounds: int) -> None:
    files = [bacon.load(SOURCE.with_name("Cousins.bc")), bacon.load(SOURCE)]
    lines = [["Kernel", "Result, ms", "With the gradient, ms", "Ratio"]]
    for row in COUSINS:
        kernels = next(file for file in files if hasattr(file, row.kernel))
        alone, ours = contest(kernels, row, [], rounds)
        lines.append([row.title, f"{alone * 1e3:.2f}", f"{ours * 1e3:.1f}",
                      f"**{ours / alone:.1f}**"])
    print(table(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*",
                        choices=[[], "memory", "cousins", *(row.kernel for row in ROWS)])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    options = parser.parse_args()
    if not options.names or "memory" in options.names:
        peaks = [[f"{steps:,}", f"{megabytes_for(steps):.0f}"] for steps in (20, 200, 2000)]
        print(table([["Steps of a wave, 512 x 512", "Memory, MB"], *peaks]))

    lines = [["Kernel", "Result, ms", "With the gradient, ms", "Ratio",
              *(f"{peer}, ms" for peer in options.peers), "Speed"]]
    speeds = []
    for row in ROWS:
        if options.names and row.kernel not in options.names:
            continue
        with redirect_stdout(sys.stderr):  # The peers announce themselves.
            alone, ours, *theirs = contest(bacon.load(SOURCE), row, options.peers, options.rounds)
        speeds += [min(theirs) / ours] if theirs else []
        lines.append([row.title, f"{alone * 1e3:.1f}", f"{ours * 1e3:.1f}",
                      f"**{ours / alone:.1f}**", *(f"{seconds * 1e3:.0f}" for seconds in theirs),
                      f"**{speeds[-1]:.1f}x**" if theirs else ""])
    if len(lines) > 1:
        print(table(lines))
    if speeds:
        print(f"The geometric mean is {statistics.geometric_mean(speeds):.2f}x.")
    if not options.names or "cousins" in options.names:
        time_cousins(options.rounds)


if __name__ == "__main__":
    main()
