"""`bacon.load` and `bacon.compile`, their errors, and their cache."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import bacon

ANSWER = '#include "answer.bch"\nkernel int answer() { return ANSWER; }\n'


def test_an_error_has_the_compilers_text(tmp_path: Path) -> None:
    with pytest.raises(bacon.Error, match=r"<text>:2:\d+: error: .*'y'"):
        bacon.compile("kernel int f(int x) {\n return y; }")
    with pytest.raises(bacon.Error, match="absent.bc"):
        bacon.load(tmp_path / "absent.bc")
    with pytest.raises(ValueError, match="'checks'"):
        bacon.compile("", checks="none")  # type: ignore[arg-type]


def test_a_fault_has_its_line(tmp_path: Path) -> None:
    path = tmp_path / "-odd name.bc"
    path.write_text("kernel Array<int> at(Array<int> a) {\n @range [3] { a[$x] = 1; } return a; }")
    with pytest.raises(bacon.Error, match=r"odd name.bc:2: in at: index \[2\] is out") as caught:
        bacon.load(path).at(np.zeros(2, np.int32))
    assert caught.value.where == f"{path}:2"
    assert bacon.load(path, checks="skip").at(np.zeros(2, np.int32)).tolist() == [1, 1]


def test_a_warning_is_given_from_the_cache_too() -> None:
    for _ in range(2):
        with pytest.warns(UserWarning, match="warning: look here"):
            assert bacon.compile('#warning look here\nkernel int one() { return 1; }').one() == 1


def test_exact() -> None:
    source = "kernel void f(Array<float> a) { @range [1] { a[0] = a[0] * a[0] - a[1]; } }"
    values = np.array([1 + 2 ** -12, 1], np.float32)
    expected = values[0] * values[0] - values[1]
    bacon.compile(source, exact=True).f(values)
    assert values[0] == expected == 2 ** -11


def test_macros() -> None:
    source = "kernel int f() { return A + B; }"
    assert bacon.compile(source, define={"A": "2 * 3", "B": True}).f() == 7
    assert bacon.compile(source, define=["A=3", "B"]).f() == 4
    with pytest.raises(ValueError, match="one line"):
        bacon.compile(source, define={"A": "1\n+ 2", "B": 0})


def test_the_cache_follows_every_include(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("far").mkdir()
    Path("Answer.bc").write_text(ANSWER)
    for header, value in [("far/answer.bch", 1), ("far/answer.bch", 2), ("answer.bch", 3)]:
        Path(header).write_text(f"#define ANSWER {value}\n")
        assert bacon.load("Answer.bc", include="far").answer() == value
        assert bacon.compile(ANSWER, include=[Path("far")]).answer() == value


def test_libraries_of_other_architectures_load_and_stay_apart(tmp_path: Path) -> None:
    def library(number: int) -> bacon.Kernels:
        (tmp_path / "K.bc").write_text(f"kernel int k() {{ return {number}; }}")
        return bacon.Kernels(subprocess.check_output(
            [bacon._compiler.PROGRAM, "--print-plugin", "--cpu=other", tmp_path / "K.bc"]))

    assert library(1).k() == 1
    assert library(2).k() == 2
