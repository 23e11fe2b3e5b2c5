"""Searches for speed that is lost to one of the compiler's optimisations, or to an odd size."""

from collections.abc import Iterator

from everyday_program import Entry, Program, Timing

NOTABLE_GAIN = 1.15
NOTABLE_STEP = 1.4
SWEPT_SIZES = range(1, 71)


def seconds_by_spelling(*timings: Timing) -> dict[str, float]:
    """The best of several timings of one row."""
    best: dict[str, float] = {}
    for timing in timings:
        twin = {"in order": timing.in_order} if timing.in_order else {}
        for label, seconds in ({"usual": timing.ours} | twin | timing.spellings).items():
            best[label] = min(seconds, best.get(label, seconds))
    return best


def gains(entry: Entry, usual: Program, without: Program, rounds: int) -> dict[str, float]:
    """The spellings that are notably faster in `without`. Only those that look so are retimed."""
    before: list[Timing] = []
    after: list[Timing] = []
    for _ in range(rounds):
        before.append(usual.contest(entry, 1))
        after.append(without.contest(entry, 1))
        old, new = seconds_by_spelling(*before), seconds_by_spelling(*after)
        found = {label: old[label] / new[label] for label in old
                 if old[label] > NOTABLE_GAIN * new[label]}
        if not found:
            break
    return found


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
