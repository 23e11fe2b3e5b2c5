"""Each maths function beside glibc's vector version."""

from collections.abc import Iterator
from pathlib import Path

from overheads import Figure, watch


def maths(build: Path) -> Iterator[Figure]:
    for line in watch([build / "bench/bench_maths"]).output.splitlines():
        name, kind, ours, theirs = line.split()
        yield Figure(f"speed of `{name}` on {kind}s ({float(ours) * 1e9:.2f} ns), over glibc's",
                     float(theirs) / float(ours), "x")
