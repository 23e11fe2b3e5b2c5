"""The time from an edit to a picture, and the speed of SETUP with no C++ compiler."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from overheads import BENCH, Figure, watch

TRACER = BENCH.parent / "examples/scene_tracer/SceneTracer.bc"
# The last has the ball for its sky, and its own default of 64 samples.
PICTURES = {
    "the manual's ball": "Ball.bc -o ball.png",
    "its lit mesh": "Lit.bc mesh=pyramid.obj samples=4 -o lit.png",
    "the scene tracer": f"{shlex.quote(str(TRACER))} render scene=pyramid.obj sky=ball.png "
                        "-o scene.png",
}


def kernel_seconds(command: list[str | Path]) -> float:
    printed = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return float(re.findall(r" time: (\S+)", printed)[0])


def pictures(bacon: Path, folder: Path) -> Iterator[Figure]:
    page = (BENCH.parent / "docs/ray-tracing.md").read_text()
    for text, name in re.findall(r"```\w+\n((?://|#) (\S+)\n.*?)```", page, re.DOTALL):
        (folder / name).write_text(text)
    for title, words in PICTURES.items():
        command: list[str | Path] = ["env", "-C", folder, bacon, "run", *shlex.split(words)]
        caches = [str(folder / f"cache {title} {turn}") for turn in range(3)]
        yield Figure(f"from an edit to the picture of {title}",
                     min(watch(command, BACON_CACHE_DIR=cache).seconds for cache in caches), " s")
        timed: list[str | Path] = ["sh", "-c", 'exec "$@" --time 2>&1', "sh", *command]
        runs = [watch(timed, BACON_CACHE_DIR=caches[0]) for _ in range(3)]
        yield Figure("the same unchanged, less the kernel's own time",
                     min(run.seconds - float(run.output.split()[-1]) for run in runs), " s")


def bacon_run(build: Path) -> Iterator[Figure]:
    bacon, trips = build / "bin/bacon", 50_000_000
    with TemporaryDirectory() as folder:
        yield from pictures(bacon, Path(folder))
    turns = [(kernel_seconds([build / "bench/bench_setup_loops", str(trips)]),
              kernel_seconds([bacon, "run", BENCH / "setup_loops/SetupLoops.bc", f"trips={trips}",
                              "--time"])) for _ in range(3)]
    host, plugin = (min(each) for each in zip(*turns))
    yield Figure("speed of a scalar loop in SETUP under `bacon run`, over a C++ host's",
                 host / plugin, "x")
