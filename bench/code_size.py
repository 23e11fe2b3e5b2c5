"""How long `bacon --cpu=host` takes, how much it writes, and how both grow with the source."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from overheads import BENCH, MEGABYTE, Figure, watch

MESH_RENDER = BENCH.parent / "examples/mesh_render/MeshRender.bc"
TRACER = BENCH / "compiling/Tracer.bc"
RUNS = 3


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    peak_bytes: int
    opencl_bytes: int


def cost_of(build: Path, source: str) -> Cost:
    with TemporaryDirectory() as folder:
        path = Path(folder, "Sample.bc")
        path.write_text(source)
        runs = [watch([build / "bin/bacon", "--cpu=host", "-o", folder, path],
                      BACON_CACHE_DIR=os.devnull) for _ in range(RUNS)]
        return Cost(min(run.seconds for run in runs), min(run.processor_seconds for run in runs),
                    max(run.peak_bytes for run in runs), path.with_suffix(".cl").stat().st_size)


def one_kernel(parameters: str, lines: Callable[[int], str], count: int, head: str = "") -> str:
    body = "".join(f"    {lines(i)}\n" for i in range(count))
    return (f"{head}kernel void sample(Array<float> y, {parameters}) {{\n  BODY:\n"
            f"    @range [y.size];\n    float v = y[$x];\n{body}    y[$x] = v;\n}}\n")


def kernels(count: int) -> str:
    helpers, mark, rest = MESH_RENDER.read_text().partition("kernel ")
    return helpers + "".join((mark + rest).replace(" render", f" render{i}") for i in range(count))


def statements(count: int) -> str:
    def line(i: int) -> str:
        return [f"v = v * {i + 1}.5f + x[($x + {i}) % x.size];",
                f"if (v > {i}) v = sqrt(v) - x[{i}];",
                f"v += min(v, {i}.25f) / (1 + v * v);"][i % 3]
    return one_kernel("Array<float> x", line, 100 * count)


def loops(count: int) -> str:
    def line(i: int) -> str:
        return [f"for (int k = 0; k < n; ++k) v = v * 0.{i + 1}f + x[k];",
                f"while (v > {i + 2}) v = v / 2 + x[(int)v & 7];"][i % 2]
    return one_kernel("Array<float> x, int n", line, 20 * count)


def calls(count: int) -> str:
    def line(i: int) -> str:
        ray = f"Ray{{{{v, {i}, 3}}, {{v, 1 - v, v * v}}}}"
        return [f"v += min(a.closest({ray}).t, 1.0f);", f"v += b.occluded({ray});",
                f"v += b.closest({ray}).normal.x;"][i % 3]
    return one_kernel("Mesh a, Mesh b", line, 3 * count, "#include <bacon/ray.bch>\n")


def code_size(build: Path) -> Iterator[Figure]:
    for name, path in (("mesh_render", MESH_RENDER), ("the tracer of four trees", TRACER)):
        cost = cost_of(build, path.read_text())
        yield Figure(f"time to compile {name} ({cost.processor_seconds:.2f} s on one core)",
                     cost.seconds, " s")
        yield Figure("its memory", cost.peak_bytes / MEGABYTE, " MB")
        yield Figure("its OpenCL, in four variants", cost.opencl_bytes / MEGABYTE, " MB")
    for title, source in (("20 kernels over 2", kernels), ("1,000 statements over 100", statements),
                          ("200 loops over 20", loops), ("30 tree walks over 3", calls)):
        short, long = (cost_of(build, source(count)).processor_seconds for count in (1, 10))
        yield Figure(f"processor time to compile {title} ({short:.2f} s)", long / short, "x")
