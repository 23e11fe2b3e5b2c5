"""`bench/run everyday`: chooses rows of everyday/, and runs them in one of three modes."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import everyday_chart
import everyday_probes
import everyday_report
from everyday_program import Entry, Program, WrongAnswer, started
from report import table

PREFIX = "everyday"
OPTIMISATIONS = Path(__file__).resolve().parents[1] / "compiler/optimisations.def"


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "everyday kernels", "These run only when named: everyday for all, or everyday_NAME for a "
        "family, or for the rows whose names start so.")
    group.add_argument("--held-out", action="store_true", help="show the held-out rows one by one")
    mode = group.add_mutually_exclusive_group()
    mode.add_argument("--without", nargs="*", metavar="NAME", help="list the kernels that are "
                      "faster with `bacon --disable=NAME` (default: each name in turn)")
    mode.add_argument("--sweep", action="store_true",
                      help="list the small sizes that take longer than the next larger one")


def is_chosen(options: argparse.Namespace) -> bool:
    return any(name.startswith(PREFIX) for name in options.names)


def check_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if not is_chosen(options):
        if options.held_out or options.sweep or options.without is not None:
            parser.error("--held-out, --sweep and --without are for the everyday rows")
        return
    if not all(name == PREFIX or name.startswith(f"{PREFIX}_") for name in options.names):
        parser.error("the everyday rows run by themselves, as everyday or everyday_NAME")
    if options.gpu or options.columns or options.only == "report":
        parser.error("the everyday rows take no --gpu, --columns or --only report")
    if options.chart and (options.sweep or options.without is not None):
        parser.error("--sweep and --without draw no chart")
    if options.without is not None:
        known = re.findall(r"^OPTIMISATION\((\w+)", OPTIMISATIONS.read_text(), re.MULTILINE)
        if not set(options.without) <= set(known):
            parser.error(f"--without takes {', '.join(known)}")
        options.without = options.without or known


def chosen_entries(program: Program, options: argparse.Namespace) -> list[Entry]:
    """Only the whole set includes hidden rows, since the mean of a few would give them away."""
    entries = program.entries()
    families = list(dict.fromkeys(entry.family for entry in entries))
    entries.sort(key=lambda entry: (families.index(entry.family), entry.held_out))
    if PREFIX in options.names:
        return [entry for entry in entries if not entry.is_extra]
    chosen: set[Entry] = set()
    for name in options.names:
        start = name.removeprefix(f"{PREFIX}_")
        matches = {entry for entry in entries if (options.held_out or not entry.held_out)
                   and (entry.family == start or entry.name.startswith(start))}
        if not matches:
            sys.exit(f"bench/run: '{start}' starts no row's name, and is not one of the families: "
                     f"{', '.join(families)}")
        chosen |= matches
    return [entry for entry in entries if entry in chosen]


class Session:
    """Goes on after a wrong answer, so that one run shows them all."""

    def __init__(self, program: Program, options: argparse.Namespace):
        self.program = program
        self.options = options
        self.entries = chosen_entries(program, options)
        self.visible = [entry for entry in self.entries if options.held_out or not entry.held_out]
        self.usual_times: dict[Entry, dict[str, float]] = {}
        self.wrong = 0

    @contextmanager
    def checking(self, what: str) -> Iterator[None]:
        try:
            yield
        except WrongAnswer as error:
            print(f"bench/run: {what}: {error}", file=sys.stderr)
            self.wrong += 1

    def contests(self) -> None:
        timings = []
        for entry in self.entries:
            with self.checking(entry.name):
                timings.append(self.program.contest(entry, self.options.rounds))
        if timings:
            print(everyday_report.everything(timings, self.options.held_out))
            if self.options.chart:
                everyday_chart.draw(timings, self.options.held_out, self.options.chart)

    def looks_faster(self, entry: Entry, without: Program) -> bool:
        if entry not in self.usual_times:
            self.usual_times[entry] = self.program.glance(entry, everyday_probes.BURST)
        return bool(everyday_probes.notable_gains(self.usual_times[entry],
                                                  without.glance(entry, everyday_probes.GLANCE)))

    def gains(self, name: str, usual: Path, path: Path) -> None:
        lines = []
        with started(path) as without:
            for entry in self.visible:
                with self.checking(f"{entry.name}, without {name}"):
                    if not self.looks_faster(entry, without):
                        continue
                    found = everyday_probes.confirmed_gains(entry, usual, path,
                                                            self.options.rounds + 2)
                    if found:
                        without.contest(entry, 1)  # Which checks its answers.
                    lines += [[entry.name, label, f"{gain:.2f}x"] for label, gain in found.items()]
        print(table([["Row", "Spelling", f"Speed without {name}"], *lines]) if lines else
              f"No kernel is over {everyday_probes.NOTABLE_GAIN} times as fast without {name}.\n",
              flush=True)

    def sweep(self) -> None:
        swept = [entry for entry in self.visible if entry.sizes_in_sweep]
        if not swept:
            sys.exit("bench/run: none of those rows is in the sweep")
        lines = []
        for entry in swept:
            for axis in range(len(entry.sizes)):
                with self.checking(f"{entry.name}, along axis {axis}"):
                    for sizes, slow, fast in everyday_probes.slow_sizes(
                            entry, axis, self.program, self.options.rounds):
                        lines.append([entry.name, " x ".join(map(str, sizes)), f"{slow * 1e6:.1f}",
                                      f"{fast * 1e6:.1f}", f"{slow / fast:.2f}x"])
        print(table([["Row", "Sizes", "Time, us", "At the next size, us", "Ratio"], *lines])
              if lines else
              f"No size takes over {everyday_probes.NOTABLE_STEP} times as long as the next.\n")


def run(options: argparse.Namespace, build: Callable[[str], None]) -> None:
    """`build` brings a target up to date."""
    def built(target: str) -> Path:
        if options.only != "measure":
            build(target)
        return Path(options.build, "bench", target)

    def built_without(name: str) -> Path:
        own = Path(options.build, "bench", f"bench_everyday_without_{name}")
        if options.only != "measure":
            subprocess.run(["cmake", f"-DBACON_BENCH_WITHOUT={name}", options.build], check=True,
                           stdout=sys.stderr)
            shutil.copy(built("bench_everyday_without"), own)
        return own

    usual = built("bench_everyday")
    if options.only == "build":
        for name in options.without or []:
            built_without(name)
        return
    with started(usual) as program:
        session = Session(program, options)
        if options.sweep:
            session.sweep()
        elif options.without:
            for name in options.without:
                path = built_without(name)
                session.gains(name, usual, path)
                if options.only != "measure":
                    path.unlink()
        else:
            session.contests()
        print(f"Device: {program.device()}.")
    if session.wrong:
        sys.exit(f"bench/run: {session.wrong} gave a wrong answer, and are left out")
