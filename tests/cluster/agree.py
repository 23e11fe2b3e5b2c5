"""Checks that generated kernels of several steps give one process's bits on 1, 2, 3 and 5 ranks."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from simulations import PRELUDE, Maker, Simulation

BUILD = Path(os.environ["BACON_BUILD_DIR"])
MPIRUN = Path(__file__).resolve().parent / "mpirun.sh"
PATIENCE_SECONDS = 1800


def compare(simulations: list[Simulation], folder: Path, ranks: int, **settings: str) -> list[str]:
    """Gives what `compare_ranks` says of each call, and ends the program if any differs."""
    if not simulations:
        return []
    calls = [call for each in simulations for call in each.calls]
    (folder / "calls").write_text("\n".join(calls) + "\n")
    compared = subprocess.run(
        [MPIRUN, str(ranks), BUILD / "tests/cluster/compare_ranks", "Steps.plugin", "calls"],
        cwd=folder, env=os.environ | settings, stdout=subprocess.PIPE, text=True,
        timeout=PATIENCE_SECONDS)
    if compared.returncode != 0:
        sys.exit(f"{compared.stdout[-200:]}\nThe ranks disagree. To see a kernel, pass "
                 "--seed with its number, --count 1 and --keep FOLDER.")
    return compared.stdout.splitlines()


def run_batch(seeds: range, folder: Path, ranks: int, flags: list[str]) -> list[str]:
    simulations = [Maker(seed).make() for seed in seeds]
    (folder / "Steps.bc").write_text(PRELUDE + "\n".join(each.source for each in simulations))
    with open(folder / "Steps.plugin", "wb") as plugin:
        compiled = subprocess.run(
            [BUILD / "bin/bacon", "--exact", *flags, "--print-plugin", "Steps.bc"],
            cwd=folder, stdout=plugin, stderr=subprocess.PIPE, text=True)
    if compiled.returncode != 0:
        sys.exit(compiled.stderr)
    # With guard pages, memory that a rank has failed to clear or to fetch is never right by chance.
    # A list's room is too large to be made dirty in each call.
    pushing = [each for each in simulations if ".push(" in each.source]
    others = [each for each in simulations if each not in pushing]
    return compare(others, folder, ranks, BACON_GUARD_PAGES="1") + compare(pushing, folder, ranks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first kernel's number")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--batch", type=int, default=20, help="kernels in each file")
    parser.add_argument("--ranks", type=int, default=5, help="of the largest cluster")
    parser.add_argument("--flags", default="", help="more options for bacon")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last file")
    options = parser.parse_args()
    end = options.seed + options.count
    lines = []
    with TemporaryDirectory() as scratch:
        for first in range(options.seed, end, options.batch):
            seeds = range(first, min(first + options.batch, end))
            lines += run_batch(seeds, options.keep or Path(scratch), options.ranks,
                               options.flags.split())
            print(f"Up to k{seeds[-1]}, all agree.", flush=True)
    outcomes = [line.split(": ", 1)[1] for line in lines]
    faults = [outcome for outcome in outcomes if not outcome.isdigit()]
    with_messages = sum(outcome.isdigit() and outcome != "0" for outcome in outcomes)
    print(f"{options.count} kernels agree in {len(lines)} calls. Ranks sent each other parts of "
          f"slabs in {with_messages}, and {len(faults)} faulted.")
    if with_messages == 0 or any("trapped" not in fault for fault in faults):
        sys.exit(f"The kernels do not test what they should: {faults}")


if __name__ == "__main__":
    main()
