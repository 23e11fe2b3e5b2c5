"""Each limit of docs/limits.md takes a source at its very edge, and refuses the next one."""

import unittest
from collections.abc import Callable

from checking import Checking, kernel


class Edges(Checking):
    def holds_at(self, limit: int, source: Callable[[int], str], text: str) -> None:
        self.accepts(source(limit))
        self.refuses(source(limit + 1), "", text)

    def test_bytes(self) -> None:
        self.holds_at(32 << 20, lambda n: " " * n, "32 MB")

    def test_includes(self) -> None:
        def source(depth: int) -> str:
            for n in range(1, depth + 1):
                text = f'#include "{n + 1}.bch"\n' if n < depth else ""
                (self.folder / f"{n}.bch").write_text(text)
            return '#include "1.bch"\n'

        self.holds_at(64, source, "64 deep")

    def test_tokens(self) -> None:
        self.holds_at(1_000_000, lambda n: ";" * n, "1000000 tokens")

    def test_brackets(self) -> None:
        self.holds_at(256, lambda n: f"const int x = {'(' * n}1{')' * n};", "256 deep")

    def test_tokens_of_a_condition(self) -> None:
        self.holds_at(20_000, lambda n: f"#if {'!' * (n - 1)}1\n#endif\n", "20000 tokens")

    def test_tokens_of_a_statement(self) -> None:
        self.holds_at(20_000, lambda n: f"const int x = {'~' * (n - 6)}1;", "20000 tokens")

    def test_template_depth(self) -> None:
        chain = "template <int N> struct T { T<N - 1> next; }; template <> struct T<0> {};"
        self.accepts(chain + "static_assert(sizeof(T<1024>));")
        # Some versions of Clang allow one more.
        self.refuses(chain + "static_assert(sizeof(T<1026>));", "", "1024")

    def test_template_instances(self) -> None:
        def source(count: int) -> str:
            sizes = "".join(f"sizeof(T<{n}>)," for n in range(count))
            return f"template <int> struct T {{}}; const long sizes[] = {{{sizes}}};"

        self.holds_at(50_000, source, "50000 times")

    def test_calls(self) -> None:
        def source(depth: int) -> str:
            chain = "".join(f"int f{n + 1}(int x) {{ return f{n}(x); }}" for n in range(1, depth))
            return "int f1(int x) { return max(x, 0); }" + chain + kernel(f"a[0] = f{depth}(1);")

        self.holds_at(256, source, "256 deep")

    def test_branches_and_loops(self) -> None:
        def source(depth: int) -> str:
            heads = (f"{'if' if n % 20 else 'while'} (a[1] > {n}) " for n in range(depth))
            return kernel("".join(heads) + "a[1] = -1;")

        self.holds_at(200, source, "200 deep")

    def test_operator_depth(self) -> None:
        def source(depth: int) -> str:
            # A call and 299 signs, with the conversions that C puts between them.
            signs = "-!" * 149 + "-"
            chain = "".join(f"int f{n + 1}() {{ return {signs}f{n}(); }}" for n in range(99))
            return "int f0() { return 1; }" + chain + kernel("~" * (depth - 29_701) + "f99();")

        self.holds_at(30_000, source, "30000 deep")

    def test_operands_and_operators(self) -> None:
        def source(count: int) -> str:
            calls, rest = divmod(count - 1, 1000)  # The range's size is an operand too.
            return f"void f() {{ {'1;' * 999} }}" + kernel("f();" * calls + "1;" * rest)

        self.holds_at(500_000, source, "500000")

    def test_variable(self) -> None:
        self.holds_at(1 << 30, lambda n: kernel(f"char unused[{n}];"), "1 GiB")

    def test_constant(self) -> None:
        self.holds_at(1 << 19, lambda n: f"const long t[{n}] = {{1}};" + kernel("t[0];"), "4 MiB")

    def test_fields(self) -> None:
        def source(count: int) -> str:
            fields = "".join(f"int f{n};" for n in range(count))
            return f"struct S {{ {fields} }};" + kernel("S s;")

        self.holds_at(10_000, source, "10000 fields")


class Expansions(Checking):
    """Each of these would be a single, huge step of Clang's."""

    def test_quotes_inside_quotes(self) -> None:
        start = "#define QUOTE(x) #x\n#define Q(x) QUOTE(x)\nconstexpr char text[] = "
        self.accepts(start + "Q(" * 12 + "x" + ")" * 12 + ";")
        self.refuses(start + "Q(" * 30 + "x" + ")" * 30 + ";", "K.bc:3:", "macro expansion")

    def test_many_copies_of_a_long_argument(self) -> None:
        argument = "1 " * 50_000
        for use in ["x ", "#x ", "a##x "]:
            self.refuses(f"#define M(x) {use * 50_000}\nM({argument})", "K.bc:2:", "expansion")
        copies = f"#define L {argument}\n#define M(x) {'x ' * 50_000}\n"
        self.refuses(copies + "M(L)", "K.bc:3:", "macro expansion")

    def test_long_chain_of_pastes(self) -> None:
        self.refuses(f"#define M a{'##a' * 200_000}\nM", "K.bc:2:", "macro expansion")

    def test_long_comment_in_a_macro(self) -> None:
        self.refuses(f"#define M ;/*{' ' * 2**20}*/;\n{'M ' * 5000}", "K.bc:2:", "expansion")

    def test_measuring_expands_nothing_twice_or_out_of_turn(self) -> None:
        self.accepts("#define LESS(a, b) (b < a && a == a)\n"
                     "#define MAYBE(a, ...) __VA_OPT__(a)\n"
                     "static_assert(LESS(__COUNTER__, __COUNTER__) MAYBE(__COUNTER__));\n"
                     "static_assert(__COUNTER__ == 2);")

    def test_memory(self) -> None:
        more_time = ";" * 200_000
        self.refuses(more_time + kernel("int sparse[] = {[300000000] = 1};"), "K.bc:2:", "2 GiB")


if __name__ == "__main__":
    unittest.main()
