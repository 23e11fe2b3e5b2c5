"""Talks to bench_everyday, through the protocol of everyday/driver/main.cc."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    """A row of one of the tables in everyday/."""

    name: str
    title: str
    family: str
    held_out: bool
    is_extra: bool
    sizes: tuple[int, ...]
    sizes_in_sweep: tuple[int, ...]


@dataclass(frozen=True)
class Timing:
    """The best seconds of each side of a row."""

    entry: Entry
    ours: float
    peer_name: str
    peer: float
    spellings: dict[str, float]
    in_order: float | None

    @property
    def speed(self) -> float:
        return self.peer / self.ours


class WrongAnswer(Exception):
    """A kernel faulted, or its result was not its peer's."""


class Program:
    def __init__(self, process: "subprocess.Popen[str]"):
        self.process = process

    def _ask(self, *words: object) -> list[list[str]]:
        assert self.process.stdout
        print(*words, file=self.process.stdin, flush=True)
        lines = []
        while (line := self.process.stdout.readline()) != "\n":
            if not line:
                raise subprocess.CalledProcessError(self.process.wait(), self.process.args)
            lines.append(line.rstrip("\n").split("\t"))
        if lines and lines[0][0] == "wrong":
            raise WrongAnswer(lines[0][1])
        return lines

    def device(self) -> str:
        return self._ask("device")[0][0]

    def entries(self) -> list[Entry]:
        return [Entry(name, title, family, part == "held_out", part == "extra",
                      tuple(map(int, sizes.split())), tuple(map(int, in_sweep.split())))
                for name, title, family, part, sizes, in_sweep in self._ask("list")]

    def contest(self, entry: Entry, rounds: int) -> Timing:
        sides: dict[str, list[tuple[str, float]]] = {"spelling": [], "in_order": []}
        for role, label, seconds in self._ask("contest", entry.name, rounds):
            sides.setdefault(role, []).append((label, float(seconds)))
        peer_name, peer = min(sides["peer"])
        return Timing(entry, sides["usual"][0][1], peer_name, peer, dict(sides["spelling"]),
                      sides["in_order"][0][1] if sides["in_order"] else None)

    def glance(self, entry: Entry, milliseconds: int) -> dict[str, float]:
        """The best seconds of each spelling, in a burst of about that length, with no check."""
        return {label if role == "spelling" else role.replace("_", " "): float(seconds)
                for role, label, seconds in self._ask("glance", entry.name, milliseconds)}

    def alone(self, entry: Entry, sizes: tuple[int, ...], milliseconds: int) -> float:
        """The best seconds of the usual spelling, in a burst of about that length."""
        return float(self._ask("alone", entry.name, milliseconds, *sizes)[0][2])


@contextmanager
def started(path: Path) -> Iterator[Program]:
    unwanted = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    # OpenBLAS's threads then spin for 2^24 cycles after a call, instead of a tenth of a second.
    environment["OPENBLAS_THREAD_TIMEOUT"] = "24"
    with subprocess.Popen([path], env=environment, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        yield Program(process)
