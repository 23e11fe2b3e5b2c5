#!/usr/bin/env python3
"""Generates kernels and compares every variant of each with the oracle, bit for bit."""

import argparse
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from batch import Failure, Outcome, Tools, check
from draft import Kernel
from shapes import SHAPES, generate
from shrink import shrink

VARIANTS = ["cpu", "simt", "simd4", "simd8", "simd16"]
Draw = Callable[[int], Kernel]  # From a seed.


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="of the first kernel; the rest follow (default: 0)")
    add("--count", type=int, default=100, help="how many kernels (default: 100)")
    add("--longest", type=int, default=float("inf"), metavar="CHARACTERS", help="of a kernel")
    add("--groups", type=float, default=0.25, metavar="SHARE",
        help="of the kernels that have barriers (default: 0.25)")
    names = [shape.__name__ for _, shape in SHAPES]
    add("--shapes", nargs="+", choices=names, default=names, metavar="NAME",
        help=f"of the other kernels: {', '.join(names)} (default: all)")
    add("--seconds", type=float, default=float("inf"), help="start no batch after this long")
    add("--jobs", type=int, default=os.cpu_count())
    add("--batch", type=int, default=20, help="kernels in each file (default: 20)")
    add("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    add("--rotate", action="store_true", help="give each batch just one of the variants, in turn")
    add("--oclgrind", action="store_true",
        help="run simt alone, on a simulated GPU that also reports races and bad accesses")
    add("--unoptimised", action="store_true", help="build with -cl-opt-disable")
    add("--flags", type=str.split, default=[], help="for bacon, as in --flags='--checks=skip'")
    add("--shrink", type=float, default=120, metavar="SECONDS",
        help="for the first failure of each kind (default: 120)")
    add("--failures", type=Path, metavar="DIR", help="default: fuzz-failures in the build folder")
    add("--build", type=Path, metavar="DIR",
        default=os.environ.get("BACON_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
    add("--replay", type=Path, metavar="FILE", help="check a saved failure again")
    add("--print", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    options.failures = options.failures or options.build / "fuzz-failures"
    if min(options.count, options.jobs, options.batch, options.seed + 1) < 1:
        parser.error("--count, --jobs and --batch must be positive, and --seed not negative")
    if options.longest < 1000:
        parser.error("--longest must be at least 1000")
    if not options.print and not (options.build / "tests/fuzz/compare").exists():
        parser.error(f"first run: cmake --build {options.build} --target compare")
    return options


def check_seeds(deadline: float, draw: Draw, seeds: range, tools: Tools) -> dict[int, Outcome]:
    if time.time() > deadline:
        return {}
    kernels = {kernel.name: kernel.text() for kernel in map(draw, seeds)}
    return dict(zip(seeds, check(tools, kernels).values()))


def shrunk(tools: Tools, seconds: float, kernel: Kernel, failure: Failure) -> str:
    if failure.stage in VARIANTS:
        tools = replace(tools, variants=[failure.stage])

    def fails(texts: list[str]) -> list[bool]:
        copies = {f"{kernel.name}c{index}": text.replace(kernel.name, f"{kernel.name}c{index}")
                  for index, text in enumerate(texts)}
        return [outcome.failure is not None and outcome.failure.kind == failure.kind
                for outcome in check(tools, copies).values()]

    return shrink(kernel, fails, seconds)


def save(folder: Path, seed: int, failure: Failure, text: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    heading = f"{failure.stage}: {failure.text}".splitlines()[:8]
    path = folder / f"k{seed}.bc"
    path.write_text("".join(f"// {line.rstrip(chr(92))}\n" for line in heading) + text)
    return path


def summarise(outcomes: list[Outcome], seconds: float) -> None:
    fired = Counter(name for outcome in outcomes for name in outcome.optimisations)
    print(f"{len(outcomes)} kernels in {seconds:.0f} s; "
          f"{sum(outcome.failure is not None for outcome in outcomes)} failed; "
          f"{sum(outcome.faulted for outcome in outcomes)} faulted on purpose.")
    print("Optimisations:", ", ".join(f"{name} {count}" for name, count in fired.most_common()),
          flush=True)


def fuzz(options: argparse.Namespace, draw: Draw, tools: Tools) -> bool:
    start = time.time()
    seeds = range(options.seed, options.seed + options.count)
    batches = [seeds[first:first + options.batch] for first in range(0, len(seeds), options.batch)]
    turns = [replace(tools, variants=[tools.variants[turn % len(tools.variants)]])
             if options.rotate else tools for turn in range(len(batches))]
    outcomes: list[Outcome] = []
    first_of_kind: dict[str, tuple[int, Failure]] = {}
    with ProcessPoolExecutor(options.jobs) as pool:
        check_batch = partial(check_seeds, start + options.seconds, draw)
        for results in pool.map(check_batch, batches, turns):
            outcomes += results.values()
            for seed, outcome in results.items():
                if failure := outcome.failure:
                    path = save(options.failures, seed, failure, draw(seed).text())
                    print(f"{path}: {failure.stage}: {failure.text[:300]}", flush=True)
                    first_of_kind.setdefault(failure.kind, (seed, failure))
        summarise(outcomes, time.time() - start)

        for seed, failure, text in [
                (seed, failure, pool.submit(shrunk, tools, options.shrink, draw(seed), failure))
                for seed, failure in first_of_kind.values() if options.shrink > 0]:
            print("Shrunk", save(options.failures, seed, failure, text.result()), flush=True)
    return not first_of_kind


def replay(path: Path, tools: Tools) -> bool:
    text = path.read_text()
    name = re.findall(r"^// run (\w+)", text, re.MULTILINE)[0]
    failure = check(tools, {name: text})[name].failure
    print(f"{failure.stage}: {failure.text}" if failure else "Every variant agrees.")
    return not failure


def main() -> bool:
    options = parse_options()
    # The optimiser makes instructions that Oclgrind does not know.
    optimise = not (options.unoptimised or options.oclgrind)
    tools = Tools(options.build.resolve(), ["simt"] if options.oclgrind else options.variants,
                  options.flags, optimise, options.oclgrind)
    draw = partial(generate, shapes=options.shapes,
                   longest=options.longest, groups=options.groups,
                   fuses="--exact" not in options.flags)
    if options.print:
        for seed in range(options.seed, options.seed + options.count):
            print(draw(seed).text())
        return True
    return replay(options.replay, tools) if options.replay else fuzz(options, draw, tools)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
