"""Searches for speed that is lost to one of the compiler's optimisations, or to an odd size."""

from collections.abc import Iterator

from everyday_program import Entry, Program

NOTABLE_GAIN = 1.15
NOTABLE_STEP = 1.4
SWEPT_SIZES = range(1, 71)
GLANCE, BURST = 6, 20  # In milliseconds.


class Gains:
    """Looks for spellings that are notably faster in other builds than in the usual one."""

    def __init__(self, usual: Program, rounds: int):
        self.usual = usual
        self.rounds = rounds
        self.best: dict[Entry, dict[str, float]] = {}

    def of(self, entry: Entry, without: Program) -> dict[str, float]:
        """Only rows that look faster at a glance are timed again, and then checked."""
        if entry not in self.best:
            self.best[entry] = self.usual.glance(entry, BURST)
        old, new = self.best[entry], without.glance(entry, GLANCE)

        def found() -> dict[str, float]:
            return {label: old[label] / new[label] for label in old
                    if old[label] > NOTABLE_GAIN * new[label]}

        if not found():
            return {}
        # The machine's pace drifts, so only times that were taken by turns count.
        old, new = {}, {}
        for _ in range(self.rounds + 1):
            keep_least(old, self.usual.glance(entry, BURST))
            keep_least(new, without.glance(entry, BURST))
            if not found():
                self.best[entry] = old
                return {}
        without.contest(entry, 1)
        return found()


def keep_least(best: dict[str, float], times: dict[str, float]) -> None:
    for label, seconds in times.items():
        best[label] = min(seconds, best.get(label, seconds))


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
