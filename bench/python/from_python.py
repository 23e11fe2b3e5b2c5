"""Times kernels of the benchmarks from Python, beside Numba, Taichi and Warp."""

import argparse
import importlib
import resource
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import bacon
from contest import IDLE_SECONDS
from overheads import MEGABYTE, Figure
from report import overheads, table

BENCH = Path(__file__).resolve().parents[1]
PEERS = ["Numba", "Taichi", "Warp"]
TOLERANCE = 5e-3  # Of the mean error, over the mean size. A few of a fractal's points differ.
HOPELESS = 3  # A peer that takes so many times as long as another gets no more turns.
random = np.random.default_rng(1)


def floats(*shape: int, low: float = 0, high: float = 1) -> Any:
    return low + (high - low) * random.random(shape, np.float32)


class Row(NamedTuple):
    title: str
    source: str
    kernel: str
    arguments: Callable[[], list[Any]]


ROWS = [
    Row("float product, n = 600", "products/Products.bc", "multiply",
        lambda: [floats(600, 600), floats(600, 600)]),
    Row("min-plus product, n = 600", "min_plus/MinPlus.bc", "min_plus",
        lambda: [*random.integers(0, 1000, (2, 600, 600), np.int32)]),
    Row("Mandelbrot", "mandelbrot/Mandelbrot.bc", "escape_times", lambda: [1024, 256]),
    Row("marching a distance field", "distance_field/DistanceField.bc", "march", lambda: [512]),
    Row("7 x 7 convolution", "convolution/Convolution.bc", "convolve",
        lambda: [floats(2000, 2000), floats(7, 7)]),
    Row("n-body forces, 10,000 bodies", "n_body/NBody.bc", "accelerations",
        lambda: [floats(10_000, 4), 0.01]),
    Row("neighbours of 15,000 points", "neighbours/Neighbours.bc", "count_neighbours",
        lambda: [floats(15_000, 3), 0.1]),
    Row("Black-Scholes, 4 million options", "black_scholes/BlackScholes.bc", "call_prices",
        lambda: [*floats(2, 4_000_000, low=50, high=150), floats(4_000_000, low=0.25, high=5),
                 0.02, 0.3]),
    Row("a * x + y, 50 million floats", "streams/Streams.bc", "scaled_sum",
        lambda: [2.0, floats(50_000_000), floats(50_000_000)]),
    Row("transpose, 6000 x 6000", "streams/Streams.bc", "transpose", lambda: [floats(6000, 6000)]),
    Row("sum of 50 million floats", "reductions/Reductions.bc", "sum",
        lambda: [floats(50_000_000, low=-1, high=1.01)]),
    Row("256-bin histogram of 20 million bytes", "reductions/Reductions.bc", "histogram",
        lambda: [random.integers(0, 256, 20_000_000, np.uint8)]),
]


def seconds_of(side: Callable[[], object]) -> float:
    time.sleep(IDLE_SECONDS)
    return min(timeit.repeat(side, number=1, repeat=2))


def contest(row: Row, rounds: int) -> list[float]:
    """The best seconds of Bacon, and of each peer. Only ours include making the result."""
    arguments = row.arguments()
    kernel = getattr(bacon.load(BENCH / row.source), row.kernel)
    ours = np.array(kernel(*arguments), np.float32 if row.kernel == "sum" else None, ndmin=1)
    sides: list[Callable[[], Any]] = [lambda: kernel(*arguments)]
    best = [float("inf")]
    for peer in PEERS:
        module = importlib.import_module(f"with_{peer.lower()}")
        sides.append(module.prepare(row.kernel, arguments, np.zeros_like(ours)))
        if not np.abs(sides[-1]() - ours).mean() <= TOLERANCE * np.abs(ours).mean():
            sys.exit(f"{row.title}: {peer} gives another result")
        best.append(float("inf"))
    for _ in range(rounds):
        for number, side in enumerate(sides):
            if number == 0 or not HOPELESS * min(best[1:]) < best[number] < float("inf"):
                best[number] = min(best[number], seconds_of(side))
    return best


def costs_of_a_call() -> Iterator[Figure]:
    streams = bacon.load(BENCH / "streams/Streams.bc")
    x, y = floats(2, 16)
    for title, given in (("in place", x), ("converted from doubles", x.astype(np.float64))):
        runs = timeit.repeat(lambda: streams.scaled_sum(2.0, given, y), number=2000, repeat=9)
        yield Figure(f"a call on 16 elements, {title}, that returns a new array",
                     min(runs) / 2000 * 1e6, " µs")

    large = np.ones(250_000_000, np.float32)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result = streams.scaled_sum(2.0, large, large)
    growth = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024
    yield Figure("memory beyond the arrays, for 1 GB in and 1 GB out",
                 (growth - result.nbytes) / MEGABYTE, " MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=[[], "calls", *(row.kernel for row in ROWS)])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not options.names or "calls" in options.names:
        print(overheads(list(costs_of_a_call())))

    lines, speeds = [["The obvious kernel", *(f"{side}, ms" for side in ["Bacon", *PEERS]),
                      "Speed"]], []
    for row in ROWS:
        if not options.names or row.kernel in options.names:
            with redirect_stdout(sys.stderr):  # The peers announce themselves.
                ours, *theirs = contest(row, options.rounds)
            speeds.append(min(theirs) / ours)
            lines.append([row.title, *(f"{seconds * 1e3:.1f}" for seconds in (ours, *theirs)),
                          f"**{speeds[-1]:.2f}x**"])
    if speeds:
        print(f"{table(lines)}\nThe geometric mean is {statistics.geometric_mean(speeds):.2f}x.")


if __name__ == "__main__":
    main()
