"""The TextMate grammar in the packed extension, through babi's engine, and Vim's syntax in Vim."""

import json
import re
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from babi.highlight import Grammars, highlight_line  # type: ignore[import]
from editing import BUILD, SOURCE

EDITORS = BUILD / "share/bacon/editors"
GRAMMAR = "".join(file.read_text() for file in (SOURCE / "grammar").iterdir())

# A line, the part that is looked at, its scope in TextMate, and its group in Vim.
SAMPLES = [
    ("kernel void k()", "kernel", "storage.modifier", "StorageClass"),
    ("int kernel = 1;", "kernel", "", ""),
    ("  SETUP: int x;", "SETUP:", "keyword.control", "Label"),
    ("local Array4D<half> a[n];", "Array4D", "storage.type", "Type"),
    ("local Array4D<half> a[n];", "half", "storage.type", "Type"),
    ("List<uchar16> found;", "List", "storage.type", "Type"),
    ("List<uchar16> found;", "uchar16", "storage.type", "Type"),
    ("int my_float3;", "float3", "", ""),
    ("return -1.5e-3f;", "return", "keyword.control", "Statement"),
    ("return -1.5e-3f;", "1.5e-3f", "constant.numeric", "Number"),
    ("x = 0x1p-24f * M_PI_F;", "0x1p-24f", "constant.numeric", "Number"),
    ("x = 0x1p-24f * M_PI_F;", "M_PI_F", "support.constant", "Constant"),
    ("float step = INFINITY;", "step", "", ""),
    ("float step = INFINITY;", "INFINITY", "support.constant", "Constant"),
    ("#include <bacon/ray.bch>", "<bacon/ray.bch>", "string", "String"),
    ("#define N 3", "#define", "keyword.control", "PreProc"),
    ('fail("a \\" // if");', "// if", "string", "String"),
    ("x = y /* if $x", "if $x", "comment", "Comment"),
    ("still */ if (x)", "still", "comment", "Comment"),
    ("x = a/ 2; // @range", "@range", "comment", "Comment"),
    *[(f"a[{name}];", name, "variable.language", "Special")
      for name in re.findall(r"VARIABLE\((\$\w+)", GRAMMAR)],
    *[(f"{word} [n];", word, "keyword.control", "PreProc")
      for word in re.findall(r'%token \w+ "(@\w+)"', GRAMMAR)],
    *[(f"y = {name}(x);", name, "support.function", "Function")
      for name in re.findall(r"^BUILTIN\((\w+)", GRAMMAR, re.MULTILINE)],
]


class Colours(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.package = self.enterContext(zipfile.ZipFile(EDITORS / "bacon.vsix"))
        self.manifest = json.loads(self.package.read("extension/package.json"))

    def packed(self, path: str) -> bytes:
        return self.package.read("extension/" + path.removeprefix("./"))

    def test_the_package_has_what_it_names(self) -> None:
        identity = ElementTree.fromstring(self.package.read("extension.vsixmanifest"))[0][0]
        self.assertEqual([identity.get(name) for name in ("Id", "Publisher", "Version")],
                         [self.manifest[name] for name in ("name", "publisher", "version")])
        kinds = ElementTree.fromstring(self.package.read("[Content_Types].xml"))
        self.assertEqual({Path(name).suffix for name in self.package.namelist()} - {".xml"},
                         {kind.get("Extension") for kind in kinds})
        settings = self.manifest["contributes"]["languages"][0]["configuration"]
        self.assertIn("comments", json.loads(self.packed(settings)))
        for name in re.findall(r"require\('(\..*)'\)", self.packed(self.manifest["main"]).decode()):
            self.assertIn(b"module.exports", self.packed(name + ".js"))

    def test_textmate(self) -> None:
        [grammar] = self.manifest["contributes"]["grammars"]
        (self.folder / f"{grammar['scopeName']}.json").write_bytes(self.packed(grammar["path"]))
        compiler = Grammars(str(self.folder)).compiler_for_scope(grammar["scopeName"])
        state = compiler.root_state
        for line, part, scope, _ in SAMPLES:
            state, regions = highlight_line(compiler, state, line + "\n", first_line=False)
            begin = line.index(part)
            [region] = [each for each in regions if each.start <= begin < each.end]
            self.assertGreaterEqual(region.end, begin + len(part), line)
            self.assertTrue(region.scope[-1].startswith(scope or "source"), (line, region))

    def test_vim(self) -> None:
        (self.folder / "K.bc").write_text("".join(line + "\n" for line, *_ in SAMPLES))
        places = [[number + 1, line.index(part) + end]
                  for number, (line, part, *_) in enumerate(SAMPLES) for end in (1, len(part))]
        groups = f"map({places}, {{_, p -> synIDattr(synIDtrans(synID(p[0], p[1], 1)), 'name')}})"
        subprocess.run(
            ["vim", "-Nes", "-i", "NONE", "-u", "NONE", "--cmd", f"set rtp^={EDITORS}/vim",
             "--cmd", "filetype plugin on | syntax on", "--cmd",
             "for g in ['Label', 'StorageClass', 'Number', 'String', 'Function'] "
             "| exe 'hi' g 'term=bold' | endfor",
             "-c", f"call writefile({groups}, 'groups')", "-c", "q", "K.bc"],
            cwd=self.folder, check=True, stdin=subprocess.DEVNULL)
        found = (self.folder / "groups").read_text().splitlines()
        self.assertEqual([(line, first, last) for (line, *_), first, last
                          in zip(SAMPLES, found[::2], found[1::2])],
                         [(line, group, group) for line, _, _, group in SAMPLES])


if __name__ == "__main__":
    unittest.main()
