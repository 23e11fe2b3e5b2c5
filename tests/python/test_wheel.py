"""Installs the package as users do. It needs PyPI, and builds Bacon twice unless ccache has it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
PRODUCT = SOURCE / "examples/matrix_multiply/Product.bc"
SQUARE = f"import bacon; a = [[1, 2], [3, 4]]; print(bacon.load({str(PRODUCT)!r}).multiply(a, a))"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_product_runs_with_no_compiler_and_no_driver(origin: str, tmp_path: Path) -> None:
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    programs = tmp_path / "a venv/bin"

    def run(*command: str | Path, environment: dict[str, str] = usual) -> str:
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    run(sys.executable, "-m", "venv", programs.parent)
    pip = (programs / "python", "-m", "pip", "--quiet")
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", SOURCE)
    run(*pip, "install", next(map(str, tmp_path.glob("*.whl")), f"git+file://{SOURCE}"))

    bare = {"PATH": str(programs), "HOME": str(tmp_path), "OCL_ICD_VENDORS": os.devnull}
    assert run("python", "-c", SQUARE, environment=bare) == "[[ 7. 10.]\n [15. 22.]]\n"
    (tmp_path / "a.csv").write_text("1,2\n3,4\n")
    printed = run("bacon", "run", PRODUCT, "left=a.csv", "right=a.csv", environment=bare)
    assert printed.split() == "2 2 7 10 15 22".split()
