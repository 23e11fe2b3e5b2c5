"""Searches for speed that is lost to one of the compiler's optimisations, or to an odd size."""

from collections.abc import Iterator
from pathlib import Path

from everyday_program import Entry, Program, started

NOTABLE_GAIN = 1.15
NOTABLE_STEP = 1.4
SWEPT_SIZES = range(1, 71)
GLANCE, BURST = 6, 20  # In milliseconds.


def notable_gains(old: dict[str, float], new: dict[str, float]) -> dict[str, float]:
    return {label: old[label] / new[label] for label in old
            if old[label] > NOTABLE_GAIN * new[label]}


def confirmed_gains(entry: Entry, usual: Path, without: Path, rounds: int) -> dict[str, float]:
    """Each round has new processes, since where its arrays lie can cost a kernel a fifth."""
    old: dict[str, float] = {}
    new: dict[str, float] = {}
    for _ in range(rounds):
        for path, best in ((usual, old), (without, new)):
            with started(path) as program:
                for label, seconds in program.glance(entry, BURST).items():
                    best[label] = min(seconds, best.get(label, seconds))
        if not notable_gains(old, new):
            break
    return notable_gains(old, new)


def slow_sizes(entry: Entry, axis: int, program: Program,
               rounds: int) -> Iterator[tuple[tuple[int, ...], float, float]]:
    """Sizes that take notably longer than the next along the axis, with the seconds of both."""
    best: dict[int, float] = {}

    def sizes_at(size: int) -> tuple[int, ...]:
        return (*entry.sizes_in_sweep[:axis], size, *entry.sizes_in_sweep[axis + 1:])

    def time(size: int, milliseconds: int) -> None:
        seconds = program.alone(entry, sizes_at(size), milliseconds)
        best[size] = min(seconds, best.get(size, seconds))

    def is_slow(size: int) -> bool:
        return best[size] > NOTABLE_STEP * best[size + 1]

    for size in range(SWEPT_SIZES.start, SWEPT_SIZES.stop + 1):
        time(size, 5)
    for _ in range(rounds):  # So that a moment's noise is not reported.
        for size in filter(is_slow, SWEPT_SIZES):
            time(size, 20)
            time(size + 1, 20)
    for size in filter(is_slow, SWEPT_SIZES):
        yield sizes_at(size), best[size], best[size + 1]
