"""The commands whose peers come from PyPI, and so need a Python environment of their own."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent


@dataclass
class Command:
    script: str
    targets: list[str]
    environment: str
    packages: list[str]
    takes_programs: bool


COMMANDS = {
    "pipelines": Command("pipelines/compare.py", ["bench_pipelines", "bench_pipelines_unfused"],
                         "halide", ["halide==21.0.0", "numpy"], takes_programs=True),
    "python": Command("python/from_python.py", ["bacon_python"], "python_peers",
                      ["numba", "taichi", "warp-lang"], takes_programs=False),
    "derivatives": Command("derivatives/gradients.py", ["bacon_python"], "python_peers",
                           ["jax", "taichi", "warp-lang"], takes_programs=False),
}


def provide_packages(build: Path, command: Command) -> Path:
    environment = Path(os.environ.get("BACON_PYTHON_PEERS", build / command.environment))
    python = environment / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *command.packages], check=True,
                   stdout=sys.stderr)
    return python


def run(build: Path, name: str, rows: list[str], rounds: int) -> None:
    command = COMMANDS[name]
    programs = [build / "bench"] if command.takes_programs else []
    settings = {"PYTHONPATH": f"{build / 'python'}:{BENCH}", "NUMBA_CACHE_DIR": f"{build}/numba"}
    subprocess.run([provide_packages(build, command), "-B", BENCH / command.script, *programs,
                    *rows, f"--rounds={rounds}"], env=os.environ | settings, check=True)
