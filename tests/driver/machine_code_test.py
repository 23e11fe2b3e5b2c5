"""The machine code in a generated file: what `--cpu` puts there, when it runs, and its linking."""

import platform
import unittest

from workspace import Workspace, host, kernel

PROCESSORS = {"x86_64": ["avx2", "avx512"], "aarch64": ["neon"]}[platform.machine()]
NO_DRIVER = "OCL_ICD_VENDORS=/dev/null"


class MachineCode(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("Foo.bc", kernel("x + (int)exp(x - 5.0f)"))
        self.write("main.cc", host("Foo"))
        self.write("five.txt", "1\n5\n")

    def processors(self, options: str) -> list[str]:
        symbols = self.shell(f"bacon {options} Foo.bc && make -s -C gen && nm gen/Foo.o").split()
        return [name.split(".")[3] for name in symbols if name.startswith("bacon.Foo.apply.")
                and name.count(".") == 3]

    def test_the_option_says_for_which_processors(self) -> None:
        self.assertEqual(self.processors(""), PROCESSORS)
        (own,) = self.processors("--cpu=host")
        self.assertIn(own, self.shell("bacon devices").lower().replace("-", ""))
        self.assertEqual(self.processors("--cpu=none"), [])
        self.refused("bacon --cpu=native Foo.bc", "all, host or none, not 'native'")

    def test_only_a_kernel_without_it_needs_a_driver(self) -> None:
        self.shell("bacon Foo.bc")
        self.assertEqual(self.build_and_run(), "6\n")
        self.assertEqual(self.shell(f"{NO_DRIVER} ./main"), "6\n")
        self.assertEqual(self.shell(f"{NO_DRIVER} BACON_DEVICE=CPU ./main"), "6\n")
        for setting in ["BACON_DEVICE=opencl", "BACON_DEVICE=0", "BACON_VARIANT=simd"]:
            self.assertEqual(self.shell(f"{setting} ./main"), "6\n")
            self.assertIn(f"{setting} asks for OpenCL, and no OpenCL driver is installed",
                          self.attempt(f"{NO_DRIVER} {setting} ./main").stderr)

        self.shell("bacon --cpu=none Foo.bc")
        self.assertEqual(self.build_and_run(), "6\n")
        self.assertEqual(self.shell("BACON_DEVICE=cpu ./main"), "6\n")
        self.assertRegex(self.attempt(f"{NO_DRIVER} ./main").stderr,
                         "in apply: .*no machine code for this processor.*no OpenCL driver")

    def test_the_processor_is_listed_last_and_needs_no_driver(self) -> None:
        self.assertRegex(self.shell("BACON_DEVICE=cpu BACON_THREADS=3 bacon devices"),
                         r"^  0\b.*\n(.*\n)*\* cpu\b.*3 threads.*\n\* is the default")
        self.assertRegex(self.shell(f"{NO_DRIVER} bacon devices"), r"^\* cpu\b")
        self.assertRegex(self.shell("BACON_DEVICE=opencl bacon devices"), r"^\* 0\b")
        self.assertEqual(self.shell(f"{NO_DRIVER} bacon run Foo.bc a=five.txt").split(), ["1", "6"])

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 updates memory in place")
    def test_a_count_at_an_index_from_a_lane_is_loaded_and_stored_apart(self) -> None:
        self.write("Foo.bc", """
            kernel Array2D<int> tally(Array<uchar> a, Array<uchar> b) {
              SETUP:
                Array2D<int> counts[64, 64];
              BODY:
                @range [a.size];
                @reduce counts[a[$x] / 4, b[$x] / 4] += 1;
                return counts;
            }""")
        code = self.shell("bacon --cpu=avx512 Foo.bc && make -s -C gen && objdump -d gen/Foo.o")
        self.assertIn("vpextrd", code)
        self.assertNotRegex(code, r"vpextrd.*\n.*incl")

    def test_it_survives_the_hosts_compiler_and_its_flags(self) -> None:
        self.write("Bar.bc", kernel("x * 2"))
        self.write("main.cc", host("Foo", "Bar"))
        self.shell("bacon Foo.bc Bar.bc && g++ -c main.cc `bacon --ccflags`")
        syntax = "-masm=intel" if platform.machine() == "x86_64" else ""
        # Under -flto, the labels of two classes meet in one file of assembly.
        for compiler in ["g++ -O1 -g -flto", f"clang++-15 -std=c++17 -g {syntax}"]:
            with self.subTest(compiler):
                printed = self.shell(f"""
                    {compiler} -Wall -Wextra -Werror -fPIC -shared -o libboth.so gen/*.cc \\
                        `bacon --ccflags` `bacon --ldflags` -Wl,--gc-sections,-z,text,-z,defs
                    g++ -o main main.o ./libboth.so `bacon --ldflags`
                    {NO_DRIVER} ./main
                """)
                self.assertEqual(printed, "6\n10\n")


if __name__ == "__main__":
    unittest.main()
