"""Holds the source to the order of folders that docs/architecture.md gives."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# These give hosts OpenCL's own types.
BRIDGE = {f"runtime/include/{name}" for name in (
    "Bacon/OpenCL.hh", "Bacon/Array.hh", "Bacon/Image.hh", "Bacon/detail/Native.hh",
    "Bacon/detail/Vector.hh", "cl_perror.hh")}


def folders_of(part: str) -> list[Path]:
    page = (ROOT / "docs/architecture.md").read_text()
    table = page.split(f"| Under `{part}/` |")[1].split("\n\n")[0]
    return [ROOT / part / name for name in re.findall(r"^\| `(\S+)` \|", table, re.MULTILINE)]


def sources_of(part: str) -> list[Path]:
    return [path for path in (ROOT / part).rglob("*") if path.suffix in (".cc", ".hh")]


def folder_of(file: Path) -> Path:
    public = ROOT / "runtime/include"
    return public if file.is_relative_to(public) else file.parent


def includes_of(file: Path) -> Iterator[Path]:
    places = [file.parent, ROOT / "compiler", ROOT / "runtime", ROOT / "runtime/include"]
    code = re.sub(r'R"\(.*?\)"', "", file.read_text(), flags=re.DOTALL)  # Not what it generates.
    for name in re.findall(r'^#\s*include ["<](.*)[">]', code, re.MULTILINE):
        yield from [(place / name).resolve() for place in places if (place / name).is_file()][:1]


class Layout(unittest.TestCase):
    def test_includes_run_one_way(self) -> None:
        for part in ("compiler", "runtime"):
            order = folders_of(part)
            for file in sources_of(part):
                self.assertIn(folder_of(file), order, "the page lacks a folder")
                allowed = order[:order.index(folder_of(file)) + 1]
                if file.parent in (ROOT / "compiler/driver", ROOT / "compiler/machine"):
                    allowed += [ROOT / "runtime/support", ROOT / "runtime/include"]
                for included in includes_of(file):
                    self.assertTrue(folder_of(included) in allowed, f"{file} includes {included}")

    def test_emit_includes_no_pass(self) -> None:
        for file in sources_of("compiler/emit"):
            for included in includes_of(file):
                self.assertFalse(included.is_relative_to(ROOT / "compiler/passes"), file)

    def test_both_parts_cut_slabs_alike(self) -> None:
        compiler, runtime = (re.findall(r"most_runs_in_a_slab = (\d+)", (ROOT / file).read_text())
                             for file in ("compiler/passes/steps/footprints.cc",
                                          "runtime/cluster/footprint.hh"))
        self.assertEqual(len(compiler), 1)
        self.assertEqual(compiler, runtime)

    def test_only_one_folder_and_the_bridge_call_opencl(self) -> None:
        callers = set()
        for file in sources_of("runtime"):
            code = re.sub(r'//.*|"(?:[^"\\\n]|\\.)*"', "", file.read_text())
            if re.search(r"<CL/|\bcl[A-Z_]|\bcl::|\bCL_", code):
                callers.add(file)
        outside = {str(file.relative_to(ROOT)) for file in callers
                   if file.parent != ROOT / "runtime/opencl"}
        self.assertLessEqual(outside, BRIDGE)
        self.assertIn(ROOT / "runtime/opencl/queue.cc", callers)


if __name__ == "__main__":
    unittest.main()
