"""Each maths function beside glibc's vector version."""

from collections.abc import Iterator
from pathlib import Path

from overheads import Figure, watch

PROCESSES = 4  # Now and then a loop is slow for the whole life of one.


def maths(build: Path) -> Iterator[Figure]:
    outputs = [watch([build / "bench/bench_maths"]).output.splitlines() for _ in range(PROCESSES)]
    for lines in zip(*outputs):
        names, kinds, our_times, their_times = zip(*map(str.split, lines))
        ours, theirs = min(map(float, our_times)), min(map(float, their_times))
        yield Figure(f"speed of `{names[0]}` on {kinds[0]}s ({ours * 1e9:.2f} ns), over glibc's",
                     theirs / ours, "x")
