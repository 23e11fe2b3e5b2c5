"""Times each pipeline beside Halide's, and beside itself without fusion."""

import argparse
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from peers import PIPELINES
from schedules import AUTOSCHEDULERS, TUNED, Peer, candidates

SIZES = [(1536, 2560), (3072, 5120)]
BORDER = 64  # Halide clamps only its input, and Bacon every stage, so the edges differ.
CALLS_IN_A_TURN = 4
IDLE_SECONDS = 0.01  # Threads spin for a while after their work.


class Side(Protocol):
    def seconds(self) -> float: ...


class Ours:
    """A running bench_pipelines."""

    def __init__(self, stack: ExitStack, program: Path, name: str, picture: Path):
        saved = picture.with_name("result.npy")
        self.process = stack.enter_context(subprocess.Popen(
            [program, name, picture, saved], text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE))
        self.extra_bytes = self._answer()
        self.result = np.load(saved)

    def _answer(self) -> float:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise subprocess.CalledProcessError(self.process.wait(), self.process.args)
        return float(line)

    def seconds(self) -> float:
        print(file=self.process.stdin, flush=True)
        return self._answer()


def picture_for(name: str, size: tuple[int, int]) -> Any:
    planes = (3,) if name in ("unsharp", "harris") else ()
    noise = np.random.default_rng(1).random(planes + size, np.float32) * 0.9 + 0.1
    if name == "blur_shorts":
        return (noise * 65535).astype(np.uint16)
    return (noise * 255).astype(np.uint8) if name == "edges" else noise


def check(name: str, ours: Any, theirs: Any) -> None:
    a, b = (each[..., BORDER:-BORDER, BORDER:-BORDER].astype(float) for each in (ours, theirs))
    if not np.abs(a - b).max() <= (1e-4 * np.abs(b).max() if ours.dtype.kind == "f" else 0):
        sys.exit(f"{name}: Halide's result is another")


def best_times(sides: list[Side], rounds: int) -> list[float]:
    def turn(side: Side) -> float:
        time.sleep(IDLE_SECONDS)
        return min(side.seconds() for _ in range(CALLS_IN_A_TURN))

    return [min(times) for times in zip(*([turn(side) for side in sides] for _ in range(rounds)))]


def measure(name: str, size: tuple[int, int], folder: Path, rounds: int) -> list[float]:
    """One line of the table."""
    picture = picture_for(name, size)
    cache = folder / "pipelines"
    cache.mkdir(exist_ok=True)
    np.save(cache / "picture.npy", picture)
    with ExitStack() as stack:
        fused, unfused = (Ours(stack, folder / program, name, cache / "picture.npy")
                          for program in ("bench_pipelines", "bench_pipelines_unfused"))
        if fused.result.tobytes() != unfused.result.tobytes():
            sys.exit(f"{name}: fusion changes the result")
        peers = [Peer(name, picture, TUNED[name][SIZES.index(size)], cache)]
        peers += [Peer(name, picture, scheduler, cache) for scheduler in AUTOSCHEDULERS]
        ours, apart, by_hand, *automatic = best_times([fused, unfused, *peers], rounds)
        for peer in peers:
            check(name, fused.result, peer.result)
    return [ours * 1e3, by_hand / ours, min(automatic) / ours, apart / ours,
            max(fused.extra_bytes, 0) / picture.nbytes]


def compare(names: list[str], folder: Path, rounds: int) -> None:
    for size in SIZES:
        print(f"| {size[1]} x {size[0]} | Bacon, ms | Halide by hand | Halide's autoschedulers | "
              f"Unfused | Memory, in pictures |\n{'|---' * 6}|")
        rows = []
        for name in names:
            rows.append(measure(name, size, folder, rounds))
            print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in rows[-1])} |", flush=True)
        means = [f"**{statistics.geometric_mean(column):.2f}**" for column in [*zip(*rows)][1:4]]
        print(f"| Geometric mean | | {' | '.join(means)} | |\n")


def tune(names: list[str], folder: Path, rounds: int) -> None:
    for name in names:
        hands = candidates(name)
        peers = [Peer(name, picture_for(name, SIZES[0]), hand, folder) for hand in hands]
        for size in SIZES:
            picture = picture_for(name, size)
            for peer in peers:
                peer.take(picture)
            times = best_times([*peers], rounds)
            for seconds, hand in sorted(zip(times, map(str, hands)))[:3]:
                print(f"{name}, {size[1]} wide: {seconds * 1e3:.2f} ms with {hand}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the programs are")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tune", action="store_true", help="time Halide's candidate schedules")
    options = parser.parse_intermixed_args()
    action = tune if options.tune else compare
    action(options.names or list(PIPELINES), options.folder, options.rounds)


if __name__ == "__main__":
    main()
