"""Hover, definitions, completion, signatures and the outline. ‸ marks the cursor."""

import re
import unittest
from pathlib import Path
from urllib.parse import unquote

from editing import SOURCE, Editing, kernel

BALL = """#include <bacon/ray.bch>
#define TWICE(x) (2 * (x))
enum Side { inside, outside = 4 };

// A round thing.
// It rolls.
struct Ball {
    float3 center;
    float radius = 1; // Never negative.

    /* Whether the point
     * is inside. */
    bool holds(float3 point, float slack = 0.5f) const { return distance(point, center) < radius; }

  private:
    int secret;
};
"""
LATER = "float later(int x) { return x; }\n"


def with_ball(statements: str) -> str:
    return kernel(statements, BALL, "Array2D<float> a, Ball ball, Mesh mesh, Ray ray") + LATER


class Hover(Editing):
    async def test_what_it_shows(self) -> None:
        for statements, expected in {
            "auto c = ball.center * 2; ‸c.x;": "float3 c",
            "uchar2 ‸table[3];": "uchar2 table[3]",
            "‸a[0, 0];": "Array2D<float> a",
            "Ba‸ll other;": "struct Ball\n\nA round thing.\nIt rolls.",
            "ball.radius‸;": "float Ball::radius = 1\n\nNever negative.",
            "ball.ho‸lds(0);": "bool Ball::holds(float3 point, float slack = 0.5f) const\n\n"
                               "Whether the point\nis inside.",
            "mesh.‸closest(ray);":
                "Hit Mesh::closest(Ray ray, float t_min = 0, float t_max = INFINITY) const\n\n"
                "Of hits that are equally near, the one with the lowest index.",
            "‸mix(ray.origin, ray.direction, 0.5f);":
                "float3 mix(float3 a, float3 b, float t)\n\n`a + (b - a) * t`.",
            "ray.origin.‸zx;": "float2 float3::zx",
            "‸$col;": "const int $col\n\nThis instance's index along the range's last axis.",
            "‸INT_MAX;": "const int INT_MAX = 0x7fffffff",
            "‸outside;": "Side outside = 4",
            "‸TWICE(1);": "#define TWICE(x) (2 * (x))",
            "TWICE(‸later(1));": "float later(int x)",
            "auto f = [&](int i) { return ‸i; };": "int i",
            "float t = (mesh.closest(ray).nor‸mal +":
                "float3 Hit::normal = 0\n\n"
                "A unit vector, out of the shape, whichever side the ray is on.",
            "int x; // ‸x": None,
            "‸unknown;": None,
            "1‸2;": None,
        }.items():
            with self.subTest(statements):
                self.assertEqual(await self.hover(with_ball(statements)), expected)

    async def test_bacons_own_words(self) -> None:
        self.assertIn("slowest first", await self.hover(kernel("").replace("@r", "@‸r")) or "")
        self.assertEqual(await self.hover(kernel("").replace(" k(", " ‸k(")),
                         "kernel void k(Array2D<float> a)")


class Definitions(Editing):
    async def test_in_the_file_and_in_an_include(self) -> None:
        part = "\ufeff/* 🥓 */ float gain() { return 2; }\n"
        (self.folder / "part 1.bch").write_text(part)
        text = kernel("a[0, 0] = gain() + later(1);", '#include "part 1.bch"') + LATER
        found = await self.definition(text.replace("+ l", "+ ‸l"))
        self.assertEqual((found.uri, found.range.start.line), (self.uri("K.bc"), 7))
        found = await self.definition(text.replace("gain", "ga‸in"))
        self.assertEqual(found.uri, self.uri("part 1.bch"))
        self.assertEqual(self.text_in(part[1:], found.range), "gain")
        found = await self.definition(text.replace("part", "pa‸rt"))
        self.assertEqual(found.uri, self.uri("part 1.bch"))

        self.write("\n\n" + part[1:], "part 1.bch")
        found = await self.definition(text.replace("gain", "ga‸in"))
        self.assertEqual(found.range.start.line, 2)

    async def test_into_the_library_and_on_from_there(self) -> None:
        found = await self.definition(with_ball("mesh.‸closest(ray);"))
        library = Path(unquote(found.uri.removeprefix("file://"))).read_text()
        self.assertEqual(self.text_in(library, found.range), "closest")

        found_in = found.uri
        found = await self.definition(library.replace("Hit closest", "H‸it closest"), found_in)
        self.assertTrue(found.uri.endswith("/bacon/detail/hit.bch"))
        self.assertEqual(await self.messages(found_in), [])


class Completion(Editing):
    async def test_members_while_the_line_is_broken(self) -> None:
        ball = {"center", "radius", "holds"}
        for statements, expected in {
            "ball.‸": ball,
            "ball.ra‸\n float next = 1;": ball,
            "if (max(1.0f, ball.‸ {\n }": ball,
            "for (int i = 0; i < ball.‸": ball,
            "Ball all[2]; a[0, (&all[1])->‸": ball,
            "TWICE(ball.‸": ball,
            "int x = `; @rnage; ball.‸": ball,
            "Array<int> own[a.‸": {"rows", "cols", "data", "clone", "slice", "flat"},
            "mesh.closest(ray).spawn(ray.origin).‸": {"origin", "direction", "at"},
            "Side::‸": {"inside", "outside"},
            "float x = 1.‸": set(),
            "// ball.‸": set(),
            'printf("ball.‸': set(),
        }.items():
            with self.subTest(statements):
                self.assertEqual(set(await self.completions(with_ball(statements))), expected)

    async def test_in_an_unfinished_file(self) -> None:
        for text in ("kernel void k(Array<int> a) {\n  BODY:\n    @range [a.‸",
                     "kernel void k(Array<int> a) {\n  SETUP:\n    int n = a.‸\n  BODY:\n}",
                     "template <class T> T last(Array<T> a) { return a[a.‸",
                     "struct S { Array<int> a; int n() { return a.‸ } };",
                     '#include "gone.bch"\nint f(Array<int> a) { @range [a.‸] }'):
            with self.subTest(text):
                self.assertIn("size", await self.completions(text))

    async def test_names_in_scope(self) -> None:
        found = await self.completions(with_ball("{ int gone; } float near; ne‸; int below;"))
        self.assertLessEqual({"near", "ball", "Ball", "inside", "TWICE", "later", "Hit", "reflect",
                              "sqrt", "float3", "Array4D", "half", "convert_int3", "M_PI", "$row",
                              "return", "kernel", "SETUP:"}, set(found))
        self.assertFalse({"gone", "below", "secret", "Scene", "goto"} & set(found))
        self.assertEqual([name for name in found if name.startswith(("__", "@"))], [])
        self.assertEqual([item.label for item in found.values() if "__" in (item.detail or "")], [])
        self.assertLess(found["near"].sort_text, found["later"].sort_text)
        self.assertLess(found["later"].sort_text, found["abs"].sort_text)
        self.assertIn("must be a unit vector", found["reflect"].documentation.value)

    async def test_swizzles(self) -> None:
        found = await self.completions(with_ball("ray.origin.‸"))
        self.assertLessEqual({"x", "y", "z", "xy", "rgb"}, set(found))
        self.assertNotIn("w", found)

    async def test_words_with_a_sign_replace_it(self) -> None:
        grammar = "".join(file.read_text() for file in (SOURCE / "grammar").iterdir())
        for typed, expected in {
            "a[$‸": re.findall(r"VARIABLE\((\$\w+)", grammar),
            "a[$ro‸": re.findall(r"VARIABLE\((\$\w+)", grammar),
            "@re‸": re.findall(r'%token \w+ "(@\w+)"', grammar),
        }.items():
            found = await self.completions(kernel(typed))
            self.assertCountEqual(found, expected)
            self.assertEqual(self.text_in(self.texts["K.bc"], found[expected[0]].text_edit.range),
                             typed.removeprefix("a[")[:-1])

    async def test_the_librarys_files(self) -> None:
        files = (SOURCE / "runtime/kernels/bacon").glob("*.bch")
        self.assertCountEqual(await self.completions("#include <bacon/‸"),
                              [f"bacon/{file.name}" for file in files])


class Signatures(Editing):
    async def test_the_call_and_its_parameter(self) -> None:
        holds = "bool Ball::holds(float3 point, float slack = 0.5f) const"
        for statements, expected in {
            "ball.holds(‸": (holds, "float3 point"),
            "if (ball.holds(float3(1, 2, a[0, 1]) /* , */, (1 + ‸": (holds, "float slack = 0.5f"),
            "float x = smoothstep(0.0, ‸);": ("smoothstep(low, high, x)", "high"),
            "clamp(later(‸), 0, 1);": ("float later(int x)", "int x"),
            "Hit hit(ray, 1, ‸": ("Hit(Ray ray, float t, float3 normal)", "float3 normal"),
            "float3(1, 2, ‸": ("float3(float x, float y, float z)", "float z"),
            "ray = Ray{0, ‸": ("Ray{float3 origin, float3 direction}", "float3 direction"),
            "TWICE(‸": ("#define TWICE(x) (2 * (x))", "x"),
        }.items():
            with self.subTest(statements):
                found = await self.signatures(with_ball(statements))
                signature = found.signatures[found.active_signature]
                begin, end = signature.parameters[found.active_parameter].label
                self.assertEqual((signature.label, signature.label[begin:end]), expected)

    async def test_outside_a_call(self) -> None:
        for statements in ("later(1)‸", "if (‸", "later(1;\n‸", "unknown(‸"):
            self.assertIsNone(await self.signatures(with_ball(statements)))


class Outline(Editing):
    async def test_it_nests_and_needs_no_whole_file(self) -> None:
        text = with_ball("if (later(ball. {") + "namespace n { constexpr int c = 1; }"
        found = await self.outline(text)
        self.assertEqual([(each.name, [inner.name for inner in each.children]) for each in found], [
            ("TWICE", []), ("Side", ["inside", "outside"]),
            ("Ball", ["center", "radius", "holds", "secret"]), ("k", []), ("later", []),
            ("n", ["c"])])
        self.assertEqual(self.text_in(text, found[4].range), LATER.strip())
        self.assertEqual(self.text_in(text, found[3].selection_range), "k")

    async def test_a_derivative(self) -> None:
        text = "kernel float loss(float x) { return x * x; }\n@gradient loss(x);\n"
        self.assertEqual([each.name for each in await self.outline(text)],
                         ["loss", "loss_Gradient", "loss_gradient"])
        found = await self.completions(text + "kernel void k() { loss_gradient(1).‸ }")
        self.assertEqual(set(found), {"result", "x"})

    async def test_it_is_flat_for_an_editor_that_cannot_nest(self) -> None:
        await self.start(editor="")
        found = await self.outline("struct S { int x; };")
        self.assertEqual([(each.name, each.container_name) for each in found],
                         [("S", ""), ("x", "S")])


if __name__ == "__main__":
    unittest.main()
