"""`bench/run pipelines`, which needs Halide and so a Python environment of its own."""

import subprocess
import sys
from pathlib import Path

TARGETS = ["bench_pipelines", "bench_pipelines_unfused"]
PACKAGES = ["halide==21.0.0", "numpy"]


def provide_halide(build: Path) -> Path:
    environment = build / "halide"
    python = environment / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True,
                   stdout=sys.stderr)
    return python


def run(build: Path, names: list[str], rounds: int) -> None:
    script = Path(__file__).resolve().parent / "pipelines/compare.py"
    subprocess.run([provide_halide(build), "-B", script, build / "bench", *names,
                    f"--rounds={rounds}"], check=True)
