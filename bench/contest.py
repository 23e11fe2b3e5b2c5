"""Times the sides of a row, each in turn, through the protocol of harness/contest.cc."""

import os
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from rows import Row

IDLE_SECONDS = 0.1  # OpenBLAS's and OpenMP's threads spin for a while after their work.


@dataclass
class Result:
    """The best seconds of each side. Those that were not measured are None."""

    ours: float
    peer: float
    opencl: float | None
    simt: float | None
    unchecked: float | None
    scaling: float | None  # Speed at ten times the work, over speed at one time.
    device: str
    note: str


class Workload:
    """A running workload, whose results agree with its peer's."""

    def __init__(self, stack: ExitStack, program: Path, arguments: list[str], **settings: str):
        unwanted = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.process = stack.enter_context(subprocess.Popen(
            [program, *arguments], env=environment | settings, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        work, peers, self.device, self.note = self._answer().split("\t")
        self.work = float(work)
        self.best = [float("inf")] * (1 + int(peers))  # Ours, then each peer's.

    def _answer(self) -> str:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise subprocess.CalledProcessError(self.process.wait(), self.process.args)
        return line.rstrip("\n")

    def time(self, side: int = 0) -> None:
        time.sleep(IDLE_SECONDS)
        print(side, file=self.process.stdin, flush=True)
        self.best[side] = min(self.best[side], float(self._answer()))


def scaling(a: Workload, b: Workload) -> float:
    small, large = sorted((a, b), key=lambda workload: workload.work)
    return (large.work / large.best[0]) / (small.work / small.best[0])


def measure(row: Row, programs: Path, rounds: int, columns: list[str]) -> Result:
    program = programs / f"bench_{row.workload}"
    with ExitStack() as stack:
        main = Workload(stack, program, row.arguments)
        extra = {}
        if "opencl" in columns and row.workload != "opencl":
            extra["opencl"] = Workload(stack, program, row.arguments, BACON_DEVICE="opencl")
        if "simt" in columns:
            extra["simt"] = Workload(stack, program, row.arguments, BACON_VARIANT="simt")
        if "unchecked" in columns:
            extra["unchecked"] = Workload(stack, Path(f"{program}_unchecked"), row.arguments)
        if "scaling" in columns and row.tenfold:
            extra["scaling"] = Workload(stack, program, row.tenfold.split())

        for turn in range(rounds):
            for side in range(len(main.best)):
                main.time(side)
            for workload in extra.values():
                if turn == 0 or workload.best[0] < 1:
                    workload.time()

    seconds = {name: workload.best[0] for name, workload in extra.items()}
    return Result(main.best[0], min(main.best[1:]), seconds.get("opencl"), seconds.get("simt"),
                  seconds.get("unchecked"),
                  scaling(main, extra["scaling"]) if "scaling" in extra else None,
                  main.device, main.note)
