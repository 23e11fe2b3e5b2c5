"""What the tests of the command line share: an empty folder, and a user's shell in it."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["BACON_BUILD_DIR"])
SOURCE = Path(__file__).resolve().parents[2]


def kernel(value: str = "x + 1", name: str = "apply", before: str = "") -> str:
    """A file whose kernel replaces each `x` of an array with `value`."""
    return f"""{before}
kernel Array<int> {name}(Array<int> a) {{
  SETUP:
    Array<int> out[a.size];
  BODY:
    @range [out.size];
    int x = a[$col];
    out[$col] = {value};
    return out;
}}
"""


def host(*classes: str) -> str:
    """A program that prints what each class's kernel makes of [5]."""
    includes = "".join(f'#include "gen/{name}.hh"\n' for name in classes)
    calls = "".join(f'printf("%d\\n", {name}().apply(five).get(0));' for name in classes)
    return f"{includes}int main() {{ const Bacon::Array<int> five(1, {{5}}); {calls} }}\n"


class Workspace(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name).resolve()
        self.folder = self.root
        self.environment = dict(os.environ, CXXFLAGS="-O0", POCL_WORK_GROUP_SPECIALIZATION="0")
        self.environment.pop("MAKEFLAGS", None)
        self.use_prefix(BUILD)

    def use_prefix(self, prefix: Path) -> None:
        self.environment["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"

    def enter(self, name: str) -> None:
        self.folder = self.root / name
        self.folder.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def edit(self, name: str, text: str) -> None:
        """As `write`, after a pause: a file's time may be no finer than the system's tick."""
        time.sleep(0.02)
        self.write(name, text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def snapshot(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def attempt(self, command: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            ["bash", "-ec", command],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )

    def shell(self, command: str) -> str:
        """Expects success, and gives the standard output."""
        done = self.attempt(command)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def refused(self, command: str, *causes: str) -> None:
        """Expects status 1, each of `causes` on standard error, and no change to any file."""
        before = self.snapshot()
        done = self.attempt(command)
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        for cause in causes:
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.snapshot(), before)

    def build_and_run(self) -> str:
        """The tutorial's steps after `bacon`. The program runs in another folder."""
        return self.shell("""
            make -s -C gen
            test main.o -nt main.cc || g++ -c main.cc `bacon --ccflags`
            g++ -o main *.o gen/*.o `bacon --ldflags`
            here=$PWD; cd /; "$here/main"
        """)
