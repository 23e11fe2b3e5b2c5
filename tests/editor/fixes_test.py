"""Applies every fix that a message offers, and has the result compiled and run."""

import re
import subprocess
import unittest
from pathlib import Path
from typing import Any

from editing import BACON, SOURCE, Editing, kernel, lines_of

STRINGS = r'((?:\s*"[^"]*")+)'
HABITS = (SOURCE / "compiler/syntax/habits.def").read_text()
ROWS = [(kind, word, "".join(re.findall('"([^"]*)"', ours)))
        for kind, words, ours in re.findall(rf"^HABIT\((\w+),{STRINGS},{STRINGS}\)", HABITS, re.M)
        for word in words.replace('"', " ").split()]
MOST_ERRORS = 20


def use_of(kind: str, word: str, ours: str) -> str:
    """A statement that is right in the language that has the word."""
    if kind == "rename" and re.fullmatch(r"[A-Z_]+", ours):
        return f"x = {word};"
    if kind == "matrix" or re.fullmatch(r"(float|int|double|mat)\d?", ours):
        return f"{{ {word} own; }}"
    if kind == "rename":
        is_whole = ours in ("popcount", "clz", "ctz", "mul_hi", "mul24", "as_float")
        count = {"fma": 3, "native_divide": 2, "mul_hi": 2, "mul24": 2}.get(ours, 1)
        return f"x = {word}({', '.join(['n' if is_whole else 'x'] * count)});"
    if kind == "atomic":
        operands = "1, 2" if "cmpxchg" in ours else "1"
        return f"n = {word}(&counts[0], {operands});"
    return {"infix": f"x = {word}(x, x + 1);", "call": f"{word}();",
            "axes": f"n = {word}(1);" if word.startswith("get_") else f"n = {word}.z;",
            "pixels": f"x = {word}.y;", "hint": f"[{word}] if (n > 0) n = 0;",
            "semantic": f"[](float own : {word}) {{}};",
            "scope": f"x = {word}::sqrt(x);", "advice": f"{word}(x);"}[kind]


class Fixes(Editing):
    async def cure(self, text: str) -> tuple[str, list[tuple[str, str]]]:
        """Gives the text once no fix is left, and each message on the way with its line."""
        met = []
        for _ in range(10):
            self.write(text)
            met += [(each.message, lines_of(text)[each.range.start.line])
                    for each in await self.messages()]
            edits: list[Any] = []
            for action in await self.actions():
                edits += [edit for edit in action.edit.changes[self.uri("K.bc")]
                          if "#include" not in edit.new_text or edit not in edits]
            if not edits:
                break
            text = self.edited(text, edits)
        self.assertEqual(await self.messages(), [], text)
        return text, met

    async def test_whole_programs(self) -> None:
        """Each states its messages as a language test does, and asserts its own results."""
        for file in sorted((Path(__file__).parent / "habits").glob("*.bc")):
            with self.subTest(file.name):
                cured, met = await self.cure(file.read_text())
                for message, line in met:
                    stated = re.split(r" // (?:error|warning): ", line.strip())[1:]
                    self.assertTrue(any(part in message for part in stated), (message, line))
                for part in re.findall(r"// (?:error|warning): (.*?)(?= //|$)", cured, re.M):
                    self.assertTrue(any(part in message for message, _ in met), part)
                (self.folder / file.name).write_text(cured)
                arguments = re.findall(r"// arguments: (.*)", cured)
                subprocess.run([BACON, "run", file.name, *arguments], cwd=self.folder, check=True,
                               stdout=subprocess.DEVNULL)

    async def test_every_word_in_the_table(self) -> None:
        self.assertEqual(len({(kind, ours) for kind, _, ours in ROWS}), HABITS.count("\nHABIT("))
        for has_fix in (True, False):
            rows = [row for row in ROWS if (row[0] != "advice") == has_fix]
            for first in range(0, len(rows), MOST_ERRORS):
                batch = rows[first:first + MOST_ERRORS]
                text = kernel("\n".join(use_of(*row) for row in batch),
                              parameters="Array<int> counts, float x, int n")
                text = text.replace("@range [", "@range [2, ")
                self.write(text)
                messages = [each.message for each in await self.messages()]
                self.assertEqual([re.findall(r"^Bacon has no '(\w+)", each) for each in messages],
                                 [[word] for _, word, _ in batch], messages)
                if has_fix:
                    await self.cure(text)

    async def test_every_qualifier_is_in_a_test(self) -> None:
        tests = [*(Path(__file__).parent / "habits").iterdir(),
                 SOURCE / "tests/language/syntax/no_cure_by_edit.bc"]
        code = re.sub("//.*", "", "".join(file.read_text() for file in tests))
        for word in re.findall(r"QUALIFIER\((\w+), (?!cure)", HABITS):
            self.assertRegex(code, rf"\b{word} \w", word)

    async def test_every_name_of_the_library_says_its_file(self) -> None:
        """Clang's view of each file is held against the compiler's own list."""
        built_in = await self.completions(kernel("‸"))
        names: dict[str, Any] = {}
        for file in (SOURCE / "runtime/kernels/bacon").glob("*.bch"):
            names |= await self.completions(kernel("‸", f"#include <bacon/{file.name}>"))
        uses = [f"{name}();" for name in names
                if name not in built_in and not name.startswith(("as_", "convert_", "vload"))]
        self.assertLessEqual({"vec3();", "mat3();", "reflect();", "sorted();", "Bvh();"}, set(uses))
        # A call that lacks its arguments draws a second error.
        for first in range(0, len(uses), MOST_ERRORS // 2):
            batch = uses[first:first + MOST_ERRORS // 2]
            self.write(kernel("\n".join(batch)))
            actions = await self.actions()
            self.assertEqual(sum("include <" in each.message for each in await self.messages()),
                             len(batch), batch)
            edits = [action.edit.changes[self.uri("K.bc")][0] for action in actions]
            self.write(self.edited(self.texts["K.bc"], edits))
            self.assertFalse([each for each in await self.messages() if "undecl" in each.message])

    async def test_a_fix_keeps_the_files_habits(self) -> None:
        opening = "\ufeff// What this is.\r\n\r\n"
        cured, _ = await self.cure(opening + "float f(vec2 v) { /* 🥓 */ return frac(v.x); }\r\n")
        self.assertEqual(cured, opening + "#include <bacon/shader.bch>\r\n"
                                          "float f(vec2 v) { /* 🥓 */ return fract(v.x); }\r\n")

    async def test_only_the_fixes_that_are_asked_for(self) -> None:
        self.write(kernel("sinf(1.0f); cosf(1.0f);\ntanf(1.0f);"))
        second = (await self.messages())[1].range
        self.assertEqual([each.title for each in await self.actions(span=second)], ["Write 'cos'"])
        second.start.character = second.end.character = 0
        self.assertEqual([each.title for each in await self.actions(span=second)],
                         ["Write 'sin'", "Write 'cos'"])

    async def test_no_fix_that_would_not_compile(self) -> None:
        for statement in ("float old = atomicAdd(&a[0, 0], 1.0f);", "float exp = 2; expf(exp);",
                          "float s, c; sincos(1.0f, s, c);"):
            self.write(kernel(statement))
            [error] = await self.messages()
            self.assertIn("Bacon has no", error.message)
            self.assertFalse(await self.actions())


if __name__ == "__main__":
    unittest.main()
