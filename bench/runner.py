"""Runs each obvious kernel beside its peer, checks that they agree, and prints their ratios."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import everyday_command
import python_commands
import report
from bacon_run import bacon_run
from clusters import cluster, network
from code_size import code_size
from contest import Result, measure
from language_server import language_server
from loading import files, mesh_sizes
from maths import maths
from overheads import Figure, calls, compiling, memory, opencl_start_up
from rows import CPU_ROWS, GPU_ROWS, Row

BENCH = Path(__file__).resolve().parent
COLUMNS = ["opencl", "simt", "unchecked", "scaling"]
# What yields figures, and the targets that it needs.
OVERHEADS = {
    "calls": (calls, ["bench_overheads"]),
    "opencl_start_up": (opencl_start_up, ["bench_overheads"]),
    "bacon_run": (bacon_run, ["bacon_tools", "bench_setup_loops"]),
    "memory": (memory, ["bench_overheads", "bench_algorithms"]),
    "compiling": (compiling, ["bacon"]),
    "language_server": (language_server, ["bacon"]),
    "code_size": (code_size, ["bacon"]),
    "cluster": (cluster, ["bench_cluster"]),
    "network": (network, ["bench_cluster"]),
    "files": (files, ["bench_loading"]),
    "mesh_sizes": (mesh_sizes, ["bench_loading", "bench_mesh"]),
    "maths": (maths, ["bench_maths"]),
}


def is_in_python(options: argparse.Namespace) -> bool:
    return bool(options.names) and options.names[0] in python_commands.COMMANDS


def parse_options() -> argparse.Namespace:
    names = ", ".join([row.name for row in CPU_ROWS] + [*OVERHEADS, "pipelines [NAME...]",
                                                        "python [NAME...]",
                                                        "derivatives [NAME...]"])
    parser = argparse.ArgumentParser("bench/run", description=__doc__, epilog=(
        f"Rows: {names}. ISPC and OpenBLAS are fetched with micromamba, unless BACON_PEERS names "
        "a prefix that has them."))
    add = parser.add_argument
    add("names", nargs="*", metavar="ROW", help="how the names of the rows start (default: all)")
    add("--columns", nargs="*", choices=COLUMNS,
        help="extra columns (default: all, but none for named rows or a GPU)")
    add("--rounds", type=int, default=5, help="turns that each side takes (default: 5)")
    add("--gpu", action="store_true",
        help="on the default device: products against CLBlast, a sum and a stencil against a copy")
    add("--build", type=Path, default=BENCH.parent / "build", metavar="DIR")
    add("--only", choices=["build", "measure", "report"],
        help="one step alone; report shows the latest measurement of each row")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the ratios too")
    add("--pack", type=Path, metavar="DIR",
        help="with --gpu: fill DIR, so that `DIR/bench/run --gpu --only measure` works elsewhere")
    everyday_command.add_options(parser)
    options = parser.parse_args()
    options.build = options.build.resolve()
    if options.columns is None:
        options.columns = [] if options.names or options.gpu else COLUMNS
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.pack and not options.gpu:
        parser.error("--pack needs --gpu")
    everyday_command.check_options(parser, options)
    if everyday_command.is_chosen(options) or is_in_python(options):
        return options

    overheads = [] if options.gpu else list(OVERHEADS)
    rows = GPU_ROWS if options.gpu else CPU_ROWS
    for start in options.names:
        if not any(name.startswith(start) for name in [row.name for row in rows] + overheads):
            parser.error(f"no row's name starts with '{start}'; --help lists them")
    starts = tuple(options.names or [""])
    options.rows = [row for row in rows if row.name.startswith(starts)]
    options.overheads = [name for name in overheads if name.startswith(starts)]
    return options


def provide_peers(prefix: Path) -> None:
    if given := os.environ.get("BACON_PEERS"):
        if not Path(given, "bin/ispc").exists():
            sys.exit(f"bench/run: BACON_PEERS is {given}, which has no bin/ispc")
        if prefix.is_symlink():
            prefix.unlink()
        prefix.symlink_to(Path(given).resolve())
    elif not (prefix / "bin/ispc").exists():
        subprocess.run(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "ispc",
                        "openblas"], check=True, stdout=sys.stderr)


def build_targets(folder: Path, targets: list[str], with_peers: bool = True) -> None:
    if not (folder / "CMakeCache.txt").exists():
        subprocess.run(["cmake", "-S", BENCH.parent, "-B", folder], check=True, stdout=sys.stderr)
    if with_peers:
        provide_peers(folder / "peers")
    subprocess.run(["cmake", "--build", folder, "--target", *targets], check=True,
                   stdout=sys.stderr)


def build(options: argparse.Namespace) -> None:
    suffixes = ["", "_unchecked"] if "unchecked" in options.columns else [""]
    targets = {f"bench_{row.workload}{suffix}" for row in options.rows for suffix in suffixes}
    targets |= {target for name in options.overheads for target in OVERHEADS[name][1]}
    build_targets(options.build, sorted(targets), bool(options.rows) and not options.gpu)


def pack(rows: list[Row], build_folder: Path, folder: Path) -> None:
    """Copies the scripts, the programs, and the libraries that the other machine may lack."""
    for part in ("bench", "build/bench"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for script in [BENCH / "run", *BENCH.glob("*.py")]:
        shutil.copy(script, folder / "bench")
    for name in {f"bench_{row.workload}" for row in rows}:
        shutil.copy(build_folder / "bench" / name, folder / "build/bench")
    for library in ("libclblast.so.1", "libOpenCL.so.1"):
        path = subprocess.check_output(["c++", f"-print-file-name={library}"], text=True)
        shutil.copy(path.strip(), folder / "build/bench")


def measure_and_report(options: argparse.Namespace) -> None:
    programs = options.build / "bench"
    records = programs / ("gpu_results" if options.gpu else "results")
    records.mkdir(exist_ok=True)
    if options.only != "report":
        for row in options.rows:
            print(f"{row.name}...", file=sys.stderr)
            result = measure(row, programs, options.rounds, options.columns)
            (records / row.name).write_text(json.dumps(asdict(result)))
        for name in options.overheads:
            print(f"{name}...", file=sys.stderr)
            yielded = OVERHEADS[name][0](options.build)
            (records / name).write_text(json.dumps([*map(asdict, yielded)]))

    saved = {path.name: json.loads(path.read_text()) for path in records.iterdir()}
    if measured := [(row, Result(**saved[row.name])) for row in options.rows if row.name in saved]:
        print(report.contests(measured))
        if options.chart:
            report.draw_chart(measured, options.chart)
    if figures := [Figure(**each) for name in options.overheads for each in saved.get(name, [])]:
        print(report.overheads(figures))


def main() -> None:
    options = parse_options()
    if everyday_command.is_chosen(options):
        everyday_command.run(options, lambda target: build_targets(options.build, [target]))
        return
    if is_in_python(options):
        name, *rows = options.names
        build_targets(options.build, python_commands.COMMANDS[name].targets, with_peers=False)
        python_commands.run(options.build, name, rows, options.rounds)
        return
    if options.only in (None, "build"):
        build(options)
    if options.pack:
        pack(options.rows, options.build, options.pack)
    elif options.only != "build":
        measure_and_report(options)


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"bench/run: {error}")
