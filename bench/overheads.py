"""What Bacon costs besides its kernels' time: starting, memory and compiling."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

BENCH = Path(__file__).parent
MEGABYTE = 1e6


@dataclass
class Figure:
    title: str
    value: float
    unit: str


@dataclass
class Usage:
    seconds: float
    peak_bytes: int
    output: str
    processor_seconds: float


def watch(command: list[str | Path], **settings: str) -> Usage:
    start = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE,
                          text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Usage(time.perf_counter() - start, usage.ru_maxrss * 1024, output,
                 usage.ru_utime + usage.ru_stime)


def call(build: Path, kind: str, size: int, **settings: str) -> Usage:
    return watch([build / "bench/bench_overheads", kind, str(size)], **settings)


def calls(build: Path) -> Iterator[Figure]:
    """With the drivers hidden, as on a machine that has none."""
    def times(size: int) -> list[float]:
        output = call(build, "calls", size, OCL_ICD_VENDORS=os.devnull).output
        return [*map(float, output.split())]

    tiny, large = ([times(size) for _ in range(5)] for size in (16, 100_000))
    yield Figure("a call on 16 elements that returns a new array",
                 median(usual for _, _, usual in tiny) * 1e6, " µs")
    for title, runs in (("that call", tiny), ("a call that starts the threads", large)):
        yield Figure(f"what {title} takes the first time, beyond the second",
                     median(first - second for first, second, _ in runs) * 1e3, " ms")


def opencl_start_up(build: Path) -> Iterator[Figure]:
    with TemporaryDirectory() as cache:
        def seconds(size: int) -> float:
            with TemporaryDirectory() as drivers_cache:
                return call(build, "product", size, BACON_DEVICE="opencl", BACON_CACHE_DIR=cache,
                            POCL_CACHE_DIR=drivers_cache).seconds

        def entries() -> int:
            return len(list(Path(cache).rglob("*")))

        first = seconds(100)
        second = min(seconds(100) for _ in range(3))
        yield Figure(f"a small program's first run through OpenCL ({first:.2f} s) over its second",
                     first / second, "x")
        before = entries()
        other_sizes = max(seconds(size) for size in (7, 101, 333))
        yield Figure("programs built for three new array sizes", entries() - before, "")
        yield Figure("the first run over the slowest of those", first / other_sizes, "x")


def scratch(build: Path, kind: str, size: int) -> tuple[int, int, int]:
    """The peak beyond a tiny call's and the arrays; the operands' bytes; and the result's."""
    for warm_up in (16, size):  # A device build would set the peak.
        call(build, kind, warm_up)
    tiny, full = call(build, kind, 16), call(build, kind, size)
    operands, result = map(int, full.output.split())
    return max(0, full.peak_bytes - tiny.peak_bytes - operands - result), operands, result


def memory(build: Path) -> Iterator[Figure]:
    extra, operands, _ = scratch(build, "stream", 50_000_000)
    yield Figure("memory beyond the arrays of a * x + y, over its operands", extra / operands, "x")
    extra, operands, _ = scratch(build, "product", 3001)
    yield Figure("scratch memory of a product, over its operands", extra / operands, "x")
    yield Figure("memory of a 100,000 x 100,000 all-pairs count, beyond a tiny call's",
                 sum(scratch(build, "all_pairs", 100_000)) / MEGABYTE, " MB")
    extra, _, result = scratch(build, "list", 20_000_000)
    yield Figure("memory for each float pushed to a list", (extra + result) / (result / 4),
                 " bytes")
    few, many = (watch([build / "bench/bench_algorithms", "steps", str(steps)]).peak_bytes
                 for steps in (1000, 1_000_000))
    yield Figure("memory of a million steps that each make an array, over a thousand's",
                 many / few, "x")


def long_source(lines: int) -> str:
    """Copies of the benchmarks' kernels, each with names of its own."""
    texts = [path.read_text() for path in sorted(BENCH.glob("*/*.bc"))]
    texts = [text for text in texts if "#include" not in text]
    copies: list[str] = []
    while sum(copy.count("\n") for copy in copies) < lines:
        text = texts[len(copies) % len(texts)]
        names = re.findall(r"^\w.*?(\w+)(?:\(| \{| =)", text, re.MULTILINE)
        names += re.findall(r"\w+", " ".join(re.findall(r"^enum \w+ (.*)", text, re.MULTILINE)))
        copies.append(re.sub(rf"\b({'|'.join(names)})\b", rf"\1_{len(copies)}", text))
    return "".join(copies)


def compiling(build: Path) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        long_file = Path(folder, "Long.bc")
        long_file.write_text(long_source(2000))
        tracer = BENCH / "path_tracer/PathTracer.bc"
        for title, source in (("the path tracer", tracer), ("2,000 lines", long_file)):
            runs = [watch([build / "bin/bacon", source, "-o", folder], BACON_CACHE_DIR=os.devnull)
                    for _ in range(3)]
            yield Figure(f"time to compile {title}", min(run.seconds for run in runs), " s")
            yield Figure(f"memory to compile {title}", runs[0].peak_bytes / MEGABYTE, " MB")
