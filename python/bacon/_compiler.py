"""Runs the compiler, in a process of its own: an OpenCL driver here may bring another LLVM."""

import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from ._errors import Error
from ._kernels import Kernels

AnyPath = str | os.PathLike[str]
Checks = Literal["report", "skip", "off"]
Folders = AnyPath | Iterable[AnyPath]
Macros = str | Iterable[str] | Mapping[str, object]

PROGRAM = Path(__file__).absolute().parent / "bin/bacon"
TEXT_NAME = "<text>"


def load(path: AnyPath, *, exact: bool = False, checks: Checks = "report", include: Folders = (),
         define: Macros = ()) -> Kernels:
    """Compiles a .bc file, unless the cache has it.

    `exact` never fuses a multiply and an add. `checks` says what a bad index does. `include` has
    folders to search for included files, and `define` has macros: a dict, or "NAME=VALUE" strings.
    """
    return run_compiler([*flags(exact, checks, folders_of(include), define), "--", os.fspath(path)])


def compile(text: str, *, exact: bool = False, checks: Checks = "report", include: Folders = (),
            define: Macros = ()) -> Kernels:
    """As `load`, for the text of a file that would lie in the current folder."""
    folders = [os.path.abspath(folder) for folder in (os.curdir, *folders_of(include))]
    with tempfile.TemporaryDirectory(prefix="bacon-") as scratch:
        Path(scratch, TEXT_NAME).write_text(text, encoding="utf-8")
        return run_compiler([*flags(exact, checks, folders, define), TEXT_NAME], scratch)


def folders_of(include: Folders) -> list[str]:
    given = [include] if isinstance(include, (str, os.PathLike)) else include
    return [os.fspath(folder) or os.curdir for folder in given]


def macros_of(define: Macros) -> list[str]:
    if not isinstance(define, Mapping):
        return [define] if isinstance(define, str) else list(define)
    return [name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
            for name, value in define.items()]


def flags(exact: bool, checks: Checks, folders: list[str], define: Macros) -> list[str]:
    if checks not in ("report", "skip", "off"):
        raise ValueError(f"'checks' is 'report', 'skip' or 'off', not {checks!r}")
    macros = macros_of(define)
    for macro in macros:
        if len(macro.splitlines()) != 1:  # The compiler would keep only the first.
            raise ValueError(f"a macro of 'define' takes one line, unlike {macro!r}")
    return [f"--checks={checks}", *(["--exact"] if exact else []),
            *(f"-I{folder}" for folder in folders), *(f"-D{macro}" for macro in macros)]


def run_compiler(words: list[str], folder: str | None = None) -> Kernels:
    environment = dict(os.environ)
    if cache := environment.get("BACON_CACHE_DIR"):
        environment["BACON_CACHE_DIR"] = os.path.abspath(cache)
    done = subprocess.run([PROGRAM, "--print-plugin", "--cpu=host", *words], cwd=folder,
                          env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    messages = done.stderr.decode(errors="backslashreplace").rstrip()
    if done.returncode < 0:
        raise Error(f"{messages}\nbacon was ended by signal {-done.returncode}".lstrip())
    if done.returncode != 0 or not done.stdout:
        raise Error(messages)
    if messages:
        warnings.warn(messages, stacklevel=3)
    return Kernels(done.stdout)
