"""Installs the package as users do. It needs PyPI, and builds Bacon twice unless ccache has it."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
PRODUCT = SOURCE / "examples/matrix_multiply/Product.bc"
SQUARE = f"import bacon; a = [[1, 2], [3, 4]]; print(bacon.load({str(PRODUCT)!r}).multiply(a, a))"


def system_packages(environment: Path) -> set[str]:
    """Those of the libraries that our programs name."""
    files = [path for pattern in ("_native*.so", "bin/bacon", "libexec/bacon/*")
             for path in environment.glob(f"lib/*/site-packages/bacon/{pattern}")]
    names = re.findall(r"NEEDED +(lib\S+)", subprocess.check_output(["objdump", "-p", *files],
                                                                    text=True))
    folder = sysconfig.get_config_var("MULTIARCH")
    owners = subprocess.check_output(["dpkg", "-S", *(f"*/{folder}/{name}" for name in names)])
    return {line.split(":")[0] for line in owners.decode().splitlines()}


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

    if origin == "wheel":
        assert system_packages(programs.parent) <= {
            "libc6", "libgcc-s1", "libstdc++6", *(SOURCE / "docs/python.md").read_text().split()}

    bare = {"PATH": str(programs), "HOME": str(tmp_path), "OCL_ICD_VENDORS": os.devnull}
    assert run("python", "-c", SQUARE, environment=bare) == "[[ 7. 10.]\n [15. 22.]]\n"
    (tmp_path / "a.csv").write_text("1,2\n3,4\n")
    printed = run("bacon", "run", PRODUCT, "left=a.csv", "right=a.csv", environment=bare)
    assert printed.split() == "2 2 7 10 15 22".split()
