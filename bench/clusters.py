"""Speed, memory and traffic on several ranks, each of which has one core."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from overheads import BENCH, MEGABYTE, Figure, watch

SCRIPTS = BENCH.parent / "tests/cluster"
TURNS = 3
# In bytes a second.
GIGABIT = 1e9 / 8
HANDLING = 1e9


@dataclass(order=True)
class Run:
    """Of the worst rank."""
    seconds: float
    peak_bytes: float
    sent_bytes: float


@dataclass
class Heat:
    title: str
    kernel: str
    rows: int
    cols: int
    steps: int

    def words(self, share: float = 1, steps: int = 0) -> list[str | int]:
        return [self.kernel, round(self.rows * share), self.cols, steps or self.steps]


# The words of each call, and the bytes that it writes.
WHOLE_ARRAYS: dict[str, tuple[list[str | int], int]] = {
    "the path tracer": (["path_tracer", 384], 384 ** 2 * 16),
    "a 3000 x 3000 product": (["product", 3000], 3000 ** 2 * 4)}
PLATES = [Heat("an insulated 4096 x 4096 plate", "insulated", 4096, 4096, 128),
          Heat("that plate with a fixed border", "fixed_border", 4096, 4096, 96)]
HEATS = [*PLATES, Heat("a 512 x 256 x 256 block", "solid", 512, 256, 48),
         Heat("a 32 x 512 x 512 block", "solid", 32, 512, 32)]


def run(build: Path, ranks: int, words: list[str | int], rate: str = "") -> Run:
    """With a rate, two ranks talk over TCP."""
    start: list[str | Path] = (
        [SCRIPTS / "two_hosts.sh"] if rate else [SCRIPTS / "mpirun.sh", str(ranks)])
    lines = watch([*start, build / "bench/bench_cluster", *map(str, words)],
                  BACON_THREADS="1", RATE=rate).output.splitlines()
    return Run(*(max(map(float, column)) for column in zip(*map(str.split, lines))))


def against_halves(build: Path, heat: Heat, rate: str = "") -> tuple[float, float]:
    """The seconds of two runs of half the size side by side, and of two ranks. They take turns."""
    turns = [(run(build, 2, [*heat.words(0.5), "apart"]).seconds,
              run(build, 2, heat.words(), rate).seconds) for _ in range(TURNS)]
    return min(apart for apart, _ in turns), min(together for _, together in turns)


def cluster(build: Path) -> Iterator[Figure]:
    for title, (words, _) in WHOLE_ARRAYS.items():
        turns = [(run(build, 1, words), run(build, 2, words)) for _ in range(TURNS)]
        one, two = min(one for one, _ in turns), min(two for _, two in turns)
        yield Figure(f"speed of {title} on two ranks, over one ({one.seconds:.2f} s)",
                     one.seconds / two.seconds, "x")
        yield Figure(f"memory of each rank for {title}, over one process's",
                     two.peak_bytes / one.peak_bytes, "x")

    for heat in HEATS:
        apart, together = against_halves(build, heat)
        yield Figure(f"speed of heat in {heat.title} on two ranks, over two separate halves "
                     f"({apart:.2f} s)", apart / together, "x")

    for heat in (Heat("an insulated 8192 x 8192 plate", "insulated", 8192, 8192, 130),
                 Heat("that plate with a fixed border", "fixed_border", 8192, 8192, 4)):
        alone, shared = (run(build, ranks, [*heat.words(), "once"]) for ranks in (1, 4))
        yield Figure(f"memory of each of four ranks for {heat.title}, over one process's "
                     f"({alone.peak_bytes / MEGABYTE:.0f} MB)",
                     shared.peak_bytes / alone.peak_bytes, "x")
    for heat in PLATES:
        few, many = (run(build, 4, [*heat.words(0.25, steps), "once"]) for steps in (70, 134))
        yield Figure(f"bytes that a rank sends in a step of {heat.kernel}, over two rows",
                     (many.sent_bytes - few.sent_bytes) / 64 / (2 * heat.cols * 4), "x")

    for ranks in (2, 64, 4096):
        few, many = (run(build, 1, ["solid", 4 * max(ranks, 8), 16, steps, "among", ranks])
                     for steps in (8, 1008))
        yield Figure(f"what one of {ranks} ranks spends on a step with almost no work or messages",
                     (many.seconds - few.seconds) * 1e3, " µs")


def network(build: Path) -> Iterator[Figure]:
    """Between two network namespaces, which only root can make."""
    if os.geteuid() != 0:
        return
    few, many = (run(build, 2, ["solid", 32, 3, steps], "1gbit") for steps in (8, 1008))
    latency = (many.seconds - few.seconds) / 1000 / 3  # Two meetings, and the halos.
    yield Figure("latency of a message over 1 Gbit/s", latency * 1e6, " µs")
    for heat in HEATS:
        apart, together = against_halves(build, heat, "1gbit")
        yield Figure(f"speed of heat in {heat.title} over that link, over two separate halves "
                     f"({apart:.2f} s)", apart / together, "x")
        step, halo = apart / heat.steps, heat.cols ** (2 if heat.kernel == "solid" else 1) * 4
        model = max(step, halo / GIGABIT) + halo / HANDLING + 2 * latency
        yield Figure("the same by the model of docs/cluster.md", step / model, "x")
    for title, (words, written) in WHOLE_ARRAYS.items():
        one, two = run(build, 1, words).seconds, run(build, 2, words, "1gbit").seconds
        yield Figure(f"speed of {title} on two ranks over that link, over one ({one:.2f} s)",
                     one / two, "x")
        model = one / 2 + written / HANDLING + written / GIGABIT / 2
        yield Figure("the same by the model", one / model, "x")
