"""gen/Makefile."""

import unittest

from workspace import SOURCE, Workspace, host, kernel

# Makes each object at no cost, for tests of when things are remade.
QUICK_MAKE = """make -C gen CXX='sh -c "touch \\$$0" $@'"""


class Makefile(Workspace):
    def write_gain(self) -> None:
        self.write("gain.bch", "#define GAIN 2\n")
        self.write("Gain.bc", kernel("GAIN * x + BIAS", before='#include "gain.bch"'))

    def test_follows_an_included_file_in_a_folder_with_spaces(self) -> None:
        self.enter("my kernels/v 2")
        self.write_gain()
        self.write("main.cc", host("Gain"))
        self.shell("bacon -DBIAS=100 Gain.bc")
        self.assertEqual(self.build_and_run(), "110\n")
        self.edit("gain.bch", "#define GAIN 3\n")
        self.assertEqual(self.build_and_run(), "115\n")

        self.shell("rm gain.bch")
        done = self.attempt("make -C gen")
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "Gain.bc:1:.* error: .*gain.bch")

        self.shell("rm -r gen")
        self.assertEqual(self.shell("env -i POCL_CACHE_DIR=../../cold ./main"), "115\n")
        self.assertNotRegex(self.shell("ldd main"), "LLVM|clang|png|jpeg|csv|tinyobj|mpi")

    def test_odd_paths_stay_text(self) -> None:
        names = ["$(shell touch ran)", "`touch ran`; touch ran", "it's \"#1\" 100% é",
                 "a=b:c|d\\e*[f]~\t"]
        for index, name in enumerate(names):
            with self.subTest(name):
                self.enter(f"{index}/{name}")
                self.write_gain()
                self.enter(str(index))
                self.environment["ODD"] = name
                self.shell('bacon -DBIAS=0 "-DUNUSED=$ODD" "$ODD/Gain.bc"')
                self.assertNotIn("bin/bacon", self.shell(QUICK_MAKE))
                self.edit(f"{name}/gain.bch", "#define GAIN 31337\n")
                self.shell(QUICK_MAKE)
                self.assertIn("31337", self.read("gen/Gain.cl"))
                self.shell("g++ -fsyntax-only -Wall -Werror gen/Gain.cc `bacon --ccflags`")
        self.assertEqual(list(self.root.rglob("ran")), [])

    def test_a_line_break_in_a_path_is_refused(self) -> None:
        self.write("a\nb/Foo.bc", kernel())
        self.refused("bacon a?b/Foo.bc", "line break", "a\\nb/Foo.bc")

    def test_parallel_make_generates_each_class_once(self) -> None:
        self.write("A.bc", kernel("x + 1"))
        self.write("B.bc", kernel("x * 2"))
        self.write("main.cc", host("A", "B"))
        self.shell("bacon A.bc & bacon B.bc; wait $!")
        for _ in range(20):
            self.shell("make -C gen clean; touch -d yesterday gen/?.cc gen/?.hh gen/?.cl")
            printed = self.shell(f"{QUICK_MAKE} -j16 A.hh B.cl all")
            self.assertEqual((printed.count("A.bc"), printed.count("B.bc")), (1, 1))
            self.shell("make -C gen --question")
        self.shell("make -C gen clean")
        self.assertEqual(self.build_and_run(), "6\n10\n")

    def test_a_newer_bacon_generates_again(self) -> None:
        self.write("Old.bc", kernel())
        self.shell("bacon Old.bc; touch -d 2001-01-01 Old.bc; touch -d 2001-01-02 gen/*")
        self.assertIn("bin/bacon", self.shell(QUICK_MAKE))
        self.assertNotIn("bin/bacon", self.shell(QUICK_MAKE))

    def test_the_manuals_makefile(self) -> None:
        manual = (SOURCE / "docs/building.md").read_text()
        self.write("Makefile", manual.split("```make\n")[1].split("```")[0])
        self.write("Product.bc", kernel())
        self.write("main.cc", host("Product"))
        self.assertEqual(self.shell("make -s -j4; ./main; make --question"), "6\n")

    def test_builds_what_it_has_when_the_source_is_gone(self) -> None:
        self.write("Old.bc", kernel())
        self.shell("bacon Old.bc && rm Old.bc")
        done = self.attempt(f"{QUICK_MAKE} Old.o")
        self.assertEqual(done.returncode, 0)
        self.assertIn("Old.bc is gone", done.stderr)

    def test_a_windows_file_whose_failure_nobody_catches(self) -> None:
        source = kernel("x + STEP; assert(x < 0, \"too large\", -4)", before="#define STEP \\\n3")
        self.write("Step.bc", "\ufeff" + source.replace("\n", "\r\n"))
        self.write("main.cc", """#include "gen/Step.hh"
            int main(int count, char**) {
                return Step().apply(Bacon::Array<int>(1, {count - 2})).get(0) != 2;
            }""")
        self.shell("bacon Step.bc")
        self.assertEqual(self.build_and_run(), "")
        died = self.attempt("ulimit -c 0; exec ./main fail")
        self.assertRegex(died.stderr, r"^terminate called .*\n.*too large \(data = -4\)")

    def test_setup_stays_exact_under_any_flags(self) -> None:
        self.write("Exact.bc", """
            kernel float residue(float a, float b, float c) {
              SETUP: float r = a * b + c + (c + 1e20f - 1e20f);
              BODY: @range [0]; return r;
            }""")
        self.write("main.cc", """#include "gen/Exact.hh"
            int main() { printf("%g", Exact().residue(4097, 4097, -16785408.0f)); }""")
        self.shell("bacon --exact Exact.bc")
        self.environment["CXXFLAGS"] = "-Ofast -march=native -ffp-contract=fast"
        self.assertEqual(self.build_and_run(), "0")


if __name__ == "__main__":
    unittest.main()
