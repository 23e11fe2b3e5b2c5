"""docs_test.py PAGE [--of-release FOLDER]

Compiles and runs what a page of the manual shows. docs/testing.md has the rules. A page of an
earlier release uses that release's examples, and may draw warnings that it does not show.
"""

import contextlib
import doctest
import importlib.util
import re
import shlex
import sys
import textwrap
import unittest
from dataclasses import dataclass
from pathlib import Path

from workspace import BUILD, SOURCE, Workspace

BLOCK = re.compile(
    r"(?:<!--(?P<frame>(?:(?!-->).)*)-->\s*)?^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)
INCLUDE = re.compile(r"^#include.*\n", re.MULTILINE)
QUOTE = r"(?:.*\n[ \t]*\^\n)?"
WARNING = re.compile(rf"^\S+: warning: .*\n{QUOTE}(?:\S+: note: .*\n{QUOTE})*", re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    name: str | None
    code: str


def blocks_of(page: str) -> list[Block]:
    """Those that are checked or saved."""
    blocks = []
    for match in BLOCK.finditer(page):
        shown = textwrap.dedent(match["code"])
        heading = re.match(r"(?://|#) ([\w/]+\.\w+)\n", shown)
        if heading or match["language"] in ("c", "cpp", "console", "pycon", "python"):
            code = match["frame"].replace("...", f"\n{shown}") if match["frame"] else shown
            line = page.count("\n", 0, match.start("code")) + 1
            blocks.append(Block(line, match["language"], heading[1] if heading else None, code))
    return blocks


class Page(Workspace):
    path: Path
    release: Path | None = None

    def test_blocks(self) -> None:
        names: dict[str, object] = {}
        for block in blocks_of(self.path.read_text()):
            with self.subTest(line=block.line):
                if block.name:
                    self.write(block.name, block.code)
                if block.language == "c":
                    self.check_kernels(block.name, block.code)
                elif block.language == "cpp":
                    self.check_host(block.code)
                elif block.language == "console":
                    self.check_session(block.code)
                elif block.language in ("pycon", "python"):
                    with contextlib.chdir(self.folder):
                        self.check_python(block, names)

    def without_new_warnings(self, printed: str, expected: str = "") -> str:
        if not self.release:
            return printed
        return WARNING.sub(lambda w: w[0] if w[0].splitlines()[0] in expected else "", printed)

    def check_kernels(self, name: str | None, code: str) -> None:
        if not name or not name.endswith(".bc"):
            name = "Shown.bc"
            self.write(name, code)
        printed = self.shell(f"bacon --verify -o .shown/gen {name} 2>&1")
        self.assertEqual(self.without_new_warnings(printed), "")

    def check_host(self, code: str) -> None:
        for name in re.findall(r'#include "gen/(\w+)\.hh"', code):
            if not (self.folder / f".shown/gen/{name}.hh").exists():
                example = next((self.release or SOURCE).glob(f"examples/*/{name}.bc"))
                self.shell(f"bacon -o .shown/gen {shlex.quote(str(example))}")
        if "main(" not in code:
            includes = "".join(INCLUDE.findall(code))
            code = f"#include <Bacon.hh>\n{includes}void shown() {{\n{INCLUDE.sub('', code)}}}\n"
        self.write(".shown/host.cc", code)
        compiler = "mpicxx" if "Cluster.hh" in code else "g++"
        self.shell(f"{compiler} -std=c++17 -fsyntax-only .shown/host.cc `bacon --ccflags`")

    def check_session(self, session: str) -> None:
        for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
            done = self.attempt(f"exec 2>&1; {command}")
            self.assertEqual(done.returncode != 0, "error:" in expected, done.stdout)
            pattern = ".*".join(re.escape(part.strip()) for part in expected.split("..."))
            printed = self.without_new_warnings(done.stdout, expected)
            printed = re.sub(r" +$", "", printed, flags=re.MULTILINE).strip()
            self.assertRegex(printed + "\n", re.compile(f"^{pattern}\n$", re.DOTALL), command)

    def check_python(self, block: Block, names: dict[str, object]) -> None:
        if "import torch" in block.code and not importlib.util.find_spec("torch"):
            self.skipTest("PyTorch is not installed")
        if block.language == "python":
            return exec(block.code, names)
        session = doctest.DocTestParser().get_doctest(block.code, names, self.path.name,
                                                      str(self.path), block.line - 1)
        self.assertEqual(doctest.DocTestRunner().run(session, clear_globs=False).failed, 0)
        names.update(session.globs)


if __name__ == "__main__":
    sys.path.append(str(BUILD / "python"))
    Page.path = Path(sys.argv[1])
    if sys.argv[2:3] == ["--of-release"]:
        Page.release = Path(sys.argv[3])
    unittest.main(argv=sys.argv[:1])
