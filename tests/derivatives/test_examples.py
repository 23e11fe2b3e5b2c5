import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "name, options, most_error",
    [
        ("recover_texture", ["--size=64", "--steps=40"], 0.05),
        ("tomography", ["--size=48", "--time=200", "--steps=30"], 0.15),
    ],
)
def test_recovers_what_is_hidden(
    tmp_path: Path, name: str, options: list[str], most_error: float
) -> None:
    picture = tmp_path / "picture.png"
    printed = subprocess.check_output(
        [sys.executable, "-B", EXAMPLES / name / f"{name}.py", *options, "-o", picture], text=True
    )
    percentage, error = map(float, re.findall(r"\d+\.\d+", printed))
    assert percentage < 5 and error < most_error
    assert picture.exists()
