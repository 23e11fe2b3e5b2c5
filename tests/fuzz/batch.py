"""Compiles many kernels as one file, and compares them with their oracles in one process."""

import os
import re
import signal
import subprocess
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from statements import PRELUDE

COMPILER_SECONDS = 600
UNCHECKED = "--checks=off"


@dataclass(frozen=True)
class Tools:
    build: Path
    variants: list[str]
    flags: list[str]  # For bacon.
    optimise: bool  # Whether the driver optimises, which is slower but is what users get.
    simulates: bool  # Whether the device is Oclgrind.


@dataclass(frozen=True)
class Failure:
    stage: str  # "compiler", or a variant.
    text: str

    @property
    def kind(self) -> str:
        """What a simpler kernel must still show, to count as the same failure."""
        errors = re.findall(r"error: .*", self.text)
        gist = errors[0] if errors else self.text.partition(":")[0]
        return self.stage + ": " + re.sub(r"\S*\d\S*", "_", gist)[:100]


@dataclass
class Outcome:
    failure: Failure | None = None
    optimisations: set[str] = field(default_factory=set)
    faulted: bool = False  # Whether the oracle threw in some run.


class Batch:
    def __init__(self, tools: Tools, folder: Path):
        self.tools = tools
        self.folder = folder
        self.source = folder / "Fuzz.bc"
        self.environment = os.environ | {
            "BACON_CACHE_DIR": os.devnull,  # No program is built twice.
            "BACON_BUILD_OPTIONS": "" if tools.optimise else "-cl-opt-disable",
            "POCL_CACHE_DIR": str(folder / "pocl"),
            "BACON_GUARD_PAGES": "1",
            "CUDA_CACHE_DISABLE": "1"}

    def bacon(self, *flags: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["timeout", str(COMPILER_SECONDS), self.tools.build / "bin/bacon", "--verify", *flags,
             self.source.name],
            cwd=self.folder, env=self.environment, capture_output=True, text=True, errors="replace")

    def compile(self, texts: list[str], *flags: str) -> tuple[Failure | None, str]:
        """Also gives the explanation."""
        self.source.write_text(PRELUDE + "".join(texts))
        cpu = "--cpu=host" if "cpu" in self.tools.variants else "--cpu=none"
        chosen = [] if any(flag.startswith("--cpu") for flag in self.tools.flags) else [cpu]
        done = self.bacon(*chosen, *self.tools.flags, *flags, "--explain", "-o", "device")
        explanation = done.stdout
        if done.returncode == 0 and flags:
            checked = [flag for flag in self.tools.flags if flag != UNCHECKED]
            done = self.bacon(*checked, *flags, "--oracle", "-o", "oracle")
        if done.returncode == 0:
            return None, explanation
        errors = "\n".join(re.findall(r".*error: .*", done.stderr)[:3]) or done.stderr[-2000:]
        return Failure("compiler", f"status {done.returncode}: {errors}"), ""

    def compile_what_can_be(self, kernels: dict[str, str], outcomes: dict[str, Outcome]) -> None:
        """Gives a failure to each kernel that has to be left out, and optimisations to the rest."""
        blaming: list[list[str]] = [[], ["--plugin"]]  # The first is cheaper, and mostly enough.
        while names := [name for name in kernels if not outcomes[name].failure]:
            failure, explanation = self.compile([kernels[name] for name in names], "--plugin")
            if not failure:
                starts = list(accumulate((kernels[name].count("\n") for name in names),
                                         initial=PRELUDE.count("\n") + 1))
                fired = r"^.*?:(\d+): (?!slow|kernel|cluster)([\w-]+): "
                for number, name in re.findall(fired, explanation, re.MULTILINE):
                    outcomes[names[max(0, bisect_right(starts, int(number)) - 1)]] \
                        .optimisations.add(name)
                return
            for name in names:
                alone = blaming and len(names) > 1
                outcomes[name].failure = \
                    self.compile([kernels[name]], *blaming[0])[0] if alone else failure
            blaming = blaming[1:]

    def compare(self, kernels: dict[str, str], outcomes: dict[str, Outcome]) -> None:
        """A crash or a hang is blamed on the kernel that was running, and the rest start afresh."""
        waiting = [name for name in kernels if not outcomes[name].failure]
        while waiting:
            runs = re.findall(r"^// run (\w+): (.*)", "".join(kernels[name] for name in waiting),
                              re.MULTILINE)
            done = subprocess.run(
                [*["oclgrind", "--data-races"] * self.tools.simulates,
                 self.tools.build / "tests/fuzz/compare", self.folder / "oracle/Fuzz.plugin",
                 self.folder / "device/Fuzz.plugin",
                 "unchecked" if UNCHECKED in self.tools.flags else "checked", *self.tools.variants],
                input="".join(f"{name} {arguments}\n" for name, arguments in runs),
                env=self.environment, capture_output=True, text=True, errors="replace")
            name = stage = ""
            for report in done.stdout.split("\0")[:-1]:
                name, stage, event, text = report.split("\t", 3)
                outcomes[name].faulted |= event == "faulted"
                if event == "failed" and not outcomes[name].failure:
                    outcomes[name].failure = Failure(stage, text)
            if self.tools.simulates:
                self.blame_complaints(done.stderr, outcomes)
            if done.returncode == 0:
                return
            if not name or done.returncode > 0:
                raise RuntimeError(f"compare could not run: {done.stderr}")
            outcomes[name].failure = Failure(
                stage, f"{signal.Signals(-done.returncode).name}: {done.stderr[-2000:]}")
            waiting = waiting[waiting.index(name) + 1:]

    @staticmethod
    def blame_complaints(log: str, outcomes: dict[str, Outcome]) -> None:
        for text, name in re.findall(r"^(\S.*)\n\s+Kernel: bacon_(\w+)", log, re.MULTILINE):
            outcomes[name].failure = outcomes[name].failure or Failure("simt", text)


def check(tools: Tools, kernels: dict[str, str]) -> dict[str, Outcome]:
    """Takes the text of each kernel, by its name."""
    outcomes = {name: Outcome() for name in kernels}
    with TemporaryDirectory(prefix="bacon-fuzz-") as folder:
        batch = Batch(tools, Path(folder))
        batch.compile_what_can_be(kernels, outcomes)
        batch.compare(kernels, outcomes)
    return outcomes
