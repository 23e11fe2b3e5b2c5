"""Compiles and runs what a page of the manual shows. docs/testing.md has the rules."""

import re
import shlex
import sys
import textwrap
import unittest
from pathlib import Path

from workspace import SOURCE, Workspace

BLOCK = re.compile(
    r"(?:<!--(?P<frame>(?:(?!-->).)*)-->\s*)?^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)
INCLUDE = re.compile(r"^#include.*\n", re.MULTILINE)


class Page(Workspace):
    def test_blocks(self) -> None:
        text = Path(sys.argv[1]).read_text()
        for block in BLOCK.finditer(text):
            with self.subTest(line=text.count("\n", 0, block.start("code")) + 1):
                shown = textwrap.dedent(block["code"])
                code = (block["frame"] or "...").replace("...", f"\n{shown}")
                heading = re.match(r"(?://|#) ([\w/]+\.\w+)\n", shown)
                name = heading[1] if heading else None
                if name:
                    self.write(name, code if block["frame"] else shown)
                if block["language"] == "c":
                    self.check_kernels(name, code)
                elif block["language"] == "cpp":
                    self.check_host(code)
                elif block["language"] == "console":
                    self.check_session(shown)

    def check_kernels(self, name: str | None, code: str) -> None:
        if not name or not name.endswith(".bc"):
            name = "Shown.bc"
            self.write(name, code)
        self.assertEqual(self.shell(f"bacon --verify -o .shown/gen {name} 2>&1 || true"), "")

    def check_host(self, code: str) -> None:
        for name in re.findall(r'#include "gen/(\w+)\.hh"', code):
            if not (self.folder / f".shown/gen/{name}.hh").exists():
                example = next(SOURCE.glob(f"examples/*/{name}.bc"))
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
            printed = re.sub(r" +$", "", done.stdout, flags=re.MULTILINE).strip()
            self.assertRegex(printed + "\n", re.compile(f"^{pattern}\n$", re.DOTALL), command)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
