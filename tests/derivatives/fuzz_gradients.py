"""Checks the gradients of generated kernels against finite differences, in double."""

import argparse
import contextlib
import copy
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from bacon import Error, Kernels
from bacon._compiler import PROGRAM

import differences
import generator

SIZE = 6
MOST_REFUSED = 0.05
DAMPINGS = [8.0, 128.0, 2048.0, 32768.0]


def compiled(seeds: list[int], flags: list[str]) -> tuple[Kernels | None, dict[int, str]]:
    """Gives the kernels, or else the first error of each that is known to have one."""
    texts = {seed: generator.kernel(seed) for seed in seeds}
    owners = [seed for seed in seeds for _ in texts[seed].splitlines()]
    first_line = generator.PREFACE.count("\n") + 1
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Fuzz.bc").write_text(generator.PREFACE + "".join(texts.values()))
        done = subprocess.run(
            [PROGRAM, "--print-plugin", "--cpu=host", "--verify", *flags, "Fuzz.bc"],
            cwd=folder,
            env=os.environ | {"BACON_CACHE_DIR": os.devnull},
            capture_output=True,
        )
    if done.returncode == 0:
        return Kernels(done.stdout), {}
    messages = done.stderr.decode()
    errors = re.findall(r"^Fuzz.bc:(\d+):\d+: error: (.*)", messages, re.MULTILINE)
    if len(seeds) == 1:
        return None, {seeds[0]: errors[0][1] if errors else f"status {done.returncode}: {messages}"}
    # An error in the preface may be any caller's.
    return None, {
        owners[int(line) - first_line]: text
        for line, text in reversed(errors)
        if int(line) >= first_line
    }


def arguments_for(random: np.random.Generator, trips: int, damping: float) -> dict[str, Any]:
    return dict(
        a=random.uniform(-1, 1, SIZE),
        b=random.uniform(-1, 1, SIZE),
        m=random.uniform(-1, 1, (SIZE, SIZE)),
        picks=random.integers(0, SIZE, SIZE, np.int32),
        s=random.uniform(-1, 1),
        n=trips,
        damping=damping,
        z=random.uniform(0.1, 0.3, SIZE),
        is_flat=False,
    )


def check(kernels: Any, seed: int, trips: int) -> None:
    """Where a kernel's numbers swamp the differences, tries again with more damping."""
    random = np.random.default_rng([seed, trips])
    for damping in DAMPINGS:
        try:
            given = arguments_for(random, trips, damping)
            differences.check(kernels, f"k{seed}", tolerance=2e-6, seed=trips, **given)
            return
        except differences.Swamped:
            if damping == DAMPINGS[-1]:
                raise
            print(f"seed {seed}: with n = {trips}, a damping of {damping} is too little")


def check_poles(kernels: Any, seed: int, trips: int) -> None:
    """At z = 0, no root that the result depends on may have a finite slope, even behind a zero."""
    random = np.random.default_rng([seed, trips])
    given = arguments_for(random, trips, DAMPINGS[1])
    given["z"] = np.zeros(SIZE)
    weights = random.uniform(0.5, 1, SIZE)

    def call(name: str, *first: Any, **changes: Any) -> Any:
        return getattr(kernels, f"k{seed}{name}")(*first, **copy.deepcopy(given | changes))

    heights = np.array([call("", z=z) for z in 1e-12 * np.eye(SIZE)])
    matters = np.abs((heights - call("")) @ weights) > 1e-9
    for is_flat in (False, True):
        slopes = call("_gradient", weights, is_flat=is_flat).z
        if np.isfinite(slopes[matters]).any():
            raise differences.Disagreement(
                f"the roots {matters} matter at zero, but have the slopes {slopes}"
            )
    # The other derivatives are finite, but may come from code that runs only at a pole.
    with contextlib.suppress(differences.Swamped):
        differences.check(kernels, f"k{seed}", tolerance=2e-6, seed=trips, but_for="z", **given)


def disagreement(kernels: Any, seed: int) -> str | None:
    # The loops pass no checkpoint, one, and two levels of them.
    for trips in (2, 19, 35):
        try:
            check(kernels, seed, trips)
            if generator.has_roots(seed):
                check_poles(kernels, seed, trips)
        except (differences.Disagreement, Error) as error:
            return f"with n = {trips}: {error}"
    return None


def outcomes(seeds: list[int], flags: list[str]) -> dict[int, str | None]:
    """For each seed: what went wrong, or None."""
    if not seeds:
        return {}
    kernels, errors = compiled(seeds, flags)
    if kernels:
        return {seed: disagreement(kernels, seed) for seed in seeds}
    if errors:
        return {**errors, **outcomes([seed for seed in seeds if seed not in errors], flags)}
    return outcomes(seeds[::2], flags) | outcomes(seeds[1::2], flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first kernel")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--batch", type=int, default=20, help="kernels in one file")
    parser.add_argument("--flags", default="", help="more options for bacon")
    parser.add_argument("--show", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    seeds = list(range(options.seed, options.seed + options.count))
    if options.show:
        return print(generator.PREFACE + "".join(map(generator.kernel, seeds)), end="")
    refused = wrong = 0
    for first in range(0, len(seeds), options.batch):
        batch = seeds[first:first + options.batch]
        for seed, problem in outcomes(batch, options.flags.split()).items():
            if problem is None:
                continue
            print(f"seed {seed}: {problem}", flush=True)
            refused += problem.startswith("cannot differentiate")
            wrong += not problem.startswith("cannot differentiate")
    right = len(seeds) - refused - wrong
    print(f"{len(seeds)} kernels: {right} agree, {refused} are refused, {wrong} fail")
    sys.exit(wrong > 0 or refused >= MOST_REFUSED * len(seeds))


if __name__ == "__main__":
    main()
