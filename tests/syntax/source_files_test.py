"""Files that end a compilation early, and files as editors and generators really make them."""

import unittest

from checking import Checking, kernel
from message_log import log_messages


class SourceFiles(Checking):
    def test_byte_order_mark_and_crlf_change_nothing(self) -> None:
        text = "#define STEP \\\n3\n" + kernel("a[0] = STEP;")
        self.accepts("\ufeff" + text.replace("\n", "\r\n"))
        wrong = "int f() { return y; }\n" + text.replace("= STEP", "= SETP")
        plain = self.check(wrong).stderr
        self.assertIn("K.bc:1:18: error", plain)
        self.assertIn("K.bc:5:8: error", plain)
        self.assertEqual(self.check("\ufeff" + wrong.replace("\n", "\r\n")).stderr, plain)

    def test_caret_is_under_its_token(self) -> None:
        lines = self.check(kernel("\t/* é */ a[0] = b;")).stderr.splitlines()
        self.assertEqual(lines[1:], ["\t/* é */ a[0] = b;", "\t               ^"])

    def test_unreadable(self) -> None:
        self.refuses(None, "bacon: error", "K.bc")
        self.refuses(bytes(range(256)) * 100, "bacon: error", "not UTF-8 text")
        self.refuses(kernel("").encode("utf-16"), "bacon: error", "UTF-16")
        self.refuses('\n#include "gone.bch"\n' + kernel("a[0] = GAIN;"), "K.bc:2:", "gone.bch")

    def test_error_in_included_file(self) -> None:
        (self.folder / "part.bch").write_text("\nint f() { return y; }\n")
        self.refuses('#include "part.bch"\n' + kernel(""), "part.bch:2:18:", "'y'")

    def test_characters(self) -> None:
        self.refuses(kernel("a[0] = `1;"), "K.bc:2:8:", "stray '`'")
        self.refuses(kernel("") + "\x1a", "K.bc:4:1:", "stray '<U+001A>'")
        self.refuses(kernel('fail("oh);'), "K.bc:2:6:", "not closed")
        self.refuses(kernel("@Reduce a[0] += 1;"), "K.bc:2:1:", "unknown directive '@Reduce'")

    def test_brackets(self) -> None:
        self.refuses(kernel("a[0] = (1;"), "K.bc:2:8:", "'(' has no matching ')'")
        self.refuses(kernel("a[0] = 1);"), "K.bc:2:9:", "')' closes nothing")
        self.refuses(kernel("a[0) = 1;"), "K.bc:2:4:", "')' closes nothing")
        self.refuses(kernel("}"), "K.bc:3:1:", "'}' closes nothing")
        self.refuses(kernel("Array2D<float< b[1, 1];"), "K.bc:2:8:", "'<' has no matching '>'")
        self.refuses("kernel void k(Array2D<float< b) { BODY: @range [1]; }", "K.bc:1:", "'<'")

    def test_container_at_file_scope(self) -> None:
        self.refuses("Array<int> table[3];", "K.bc:1:1:", "only inside a kernel or a function")

    def test_nesting_limits(self) -> None:
        self.refuses(kernel("a[0] = " + "- " * 200_000 + "1;"), "K.bc:2:", "20000 tokens")
        self.refuses(kernel("if (a[0]) {} else " * 50_000 + ";"), "K.bc:2:", "20000 tokens")
        self.refuses(kernel("a[0] = " + "(" * 50_000), "K.bc:2:", "256 deep")
        self.refuses("#if " + "(" * 2_000_000, "K.bc:1:", "20000 tokens")
        self.refuses('#include "K.bc"\n' * 2, "K.bc:1:", "include itself")

    def test_just_inside_the_limits(self) -> None:
        self.accepts(kernel("a[0] = " + "- " * 19_000 + "a[1];"))
        self.accepts(kernel("a[0] = " + "(" * 250 + "1" + ")" * 250 + ";"))
        nested = "struct S { int t[16][16][16][16][16]; };"
        self.accepts(nested + kernel("S s, copy = s; a[0] = copy.t[a[1]][0][0][0][0];"))
        self.accepts("constexpr int table[] = {" + "1, " * 50_000 + "};" + kernel("table[a[0]];"))

    def test_size_limits(self) -> None:
        doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
        self.refuses(f"#define M0 1;\n{doubling}M40", "K.bc:42:", "1000000 tokens")
        self.refuses(f"#define M0\n{doubling}M40", "K.bc:42:", "macro expansion")
        nested = "D(" * 40 + "x" + ")" * 40
        self.refuses("#define D(x) x x\n" + nested, "K.bc:2:", "macro expansion")
        self.refuses("#define P(x) x##x\n#define D(x) P(x)\n" + nested, "K.bc:3:", "expansion")
        self.refuses(" " * (33 << 20), "bacon: error", "32 MB")

    def test_template_limit(self) -> None:
        tree = "template <long N> struct T { T<2 * N> a; T<2 * N + 1> b; };\n"
        leaf = "template <long N> requires(N > 1L << 40) struct T<N> {};\n"
        self.refuses(tree + leaf + kernel("T<1> t;"), "K.bc:1:", "50000 times")
        chain = "template <int N> struct T { T<N + 1> next; };\n"
        self.refuses(chain + kernel("T<0> t;"), "K.bc:1:", "1024")

    def test_inlining_limit(self) -> None:
        twice = "".join(f"int f{n + 1}(int x) {{ return f{n}(f{n}(x)); }} " for n in range(40))
        kernels = "".join(kernel("a[0] = f40(1);").replace(" k(", f" k{n}(") for n in range(99))
        self.refuses(f"int f0(int x) {{ return x; }} {twice}\n{kernels}", "K.bc:2:", "500000")
        signs = "- " * 16_000
        inner = f"int f(int x) {{ return {signs}x; }}\n"
        self.refuses(inner + kernel(f"a[0] = {signs}f(1);"), "K.bc:1:", "30000")

    def test_what_no_other_limit_catches(self) -> None:
        aliases = "".join(f"using T{n + 1} = Pair<T{n}, T{n}>; " for n in range(40))
        start = f"template <class, class> struct Pair {{}}; using T0 = int; {aliases}\n"
        # Visiting the type's parts takes only time. Spelling it for a message takes memory too, and
        # which runs out first depends on the machine.
        self.refuses(start + kernel("a[0] = unknown(T40());"), "K.bc:3:", "3 seconds")
        self.refuses(start + kernel("a[0] = T40();"), "K.bc:3:", "here is over the limit of")
        self.refuses(kernel("int sparse[] = {[2000000000] = 1};"), "bacon:", "out of memory")

    def test_pragma_once(self) -> None:
        (self.folder / "part.bch").write_text("#pragma once\nint f() { return 1; }\n")
        self.accepts('#include "part.bch"\n#include "./part.bch"\n' + kernel("a[0] = f();"))

    def test_errors_are_capped(self) -> None:
        result = self.check(kernel("".join(f"a[0] = unknown_{n};\n" for n in range(5000))))
        self.assertEqual(result.stderr.count("K.bc:"), 20)
        self.assertIn("more than 20 errors", result.stderr.splitlines()[-1])
        log_messages(result.stderr)
        self.assertEqual(self.check("#pragma unknown\n" * 50).stderr.count("warning: "), 20)


if __name__ == "__main__":
    unittest.main()
