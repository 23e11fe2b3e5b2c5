"""What `bacon` writes, prints and refuses."""

import unittest

from message_log import log_messages
from workspace import Workspace, kernel


class CommandLine(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("Foo.bc", kernel())

    def test_success_is_silent_and_repeatable(self) -> None:
        done = self.attempt("bacon Foo.bc")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))
        self.assertEqual(self.shell("LC_ALL=C ls gen").split(),
                         ["Foo.cc", "Foo.cl", "Foo.hh", "Foo.rule", "Makefile"])
        first = self.snapshot()
        self.shell("bacon Foo.bc")
        self.assertEqual(self.snapshot(), first)

    def test_help_and_version(self) -> None:
        self.assertIn("Examples:", self.shell("bacon --help"))
        self.assertIn("Examples:", self.shell("bacon run --help"))
        self.assertRegex(self.shell("bacon --version"), r"^bacon \d+\.\d+\.\d+\n$")
        self.refused("bacon", "Usage:")
        self.refused("bacon --version >/dev/full", "standard output")

    def test_flags_are_one_line_without_quotes_or_a_standard(self) -> None:
        self.assertRegex(self.shell("bacon --ccflags"), r"^-I[^ \n'\"]+\n$")
        self.assertEqual(self.shell("bacon --cflags"), self.shell("bacon --ccflags"))
        self.assertRegex(self.shell("bacon --ldflags"), r"^[^\n'\"]+\n$")

    def test_bad_words(self) -> None:
        self.refused("bacon --exac Foo.bc", "'--exac'")
        self.refused("bacon --checks=never Foo.bc", "report, skip or off, not 'never'")
        self.refused("bacon --print-after=flod Foo.bc", "no pass is named 'flod'", "fold, hoist")
        self.refused("bacon Foo.bc -o", "'-o'")
        self.refused("bacon --time Foo.bc", "'--time'")
        self.refused("bacon --ccflags Foo.bc", "unexpected 'Foo.bc'")
        self.refused("bacon Missing.bc", "Missing.bc")

    def test_an_error_in_any_file_leaves_every_output(self) -> None:
        self.shell("bacon Foo.bc")
        self.write("Foo.bc", kernel("x + 2"))
        self.write("Bad.bc", kernel("y"))
        self.refused("bacon Foo.bc Bad.bc --depfile deps.d", "Bad.bc:8:17: error:")

    def test_an_output_that_cannot_be_written_leaves_the_others(self) -> None:
        self.shell("bacon Foo.bc && rm gen/Foo.cl && mkdir gen/Foo.cl")
        self.write("Foo.bc", kernel("x + 2"))
        self.refused("bacon Foo.bc", "cannot write gen/Foo.cl")
        self.refused("bacon Foo.bc -o Foo.bc/out", "cannot write Foo.bc/out/Foo.cc")

    def test_the_users_own_files_are_not_replaced(self) -> None:
        self.write("Makefile", "all: mine\n")
        self.refused("bacon -o . Foo.bc", "Makefile was not written by bacon")
        self.refused("bacon Foo.bc --depfile Foo.bc", "Foo.bc is a source")
        self.shell("bacon -o out Foo.bc && bacon -o out --exact Foo.bc")

    def test_check_writes_nothing(self) -> None:
        self.assertEqual(self.shell("bacon --check Foo.bc; ls"), "Foo.bc\n")

    def test_names_that_no_class_can_have(self) -> None:
        for name in ["my-kernel", "2d", "class", "std", "tm", "FILE", "pid_t"]:
            self.write(f"{name}.bc", kernel())
            self.refused(f"bacon {name}.bc", f"cannot name a class '{name}'")
        self.write("other/Foo.bc", kernel())
        self.refused("bacon Foo.bc other/Foo.bc", "would both make the class 'Foo'")

    def test_names_that_the_c_library_hides(self) -> None:
        for name in ["random", "time", "gamma", "sqrtf", "pipe", "optind"]:
            self.write(f"{name}.bc", kernel(name="gamma" if name == "gamma" else "apply"))
            done = self.attempt(f"bacon {name}.bc")
            self.assertEqual(done.returncode, 0)
            self.assertRegex(done.stderr, f"warning: {name}.bc: .* write 'class {name}'")
            log_messages(done.stderr)
        self.write("host.cc", """
            #include "gen/gamma.cc"
            #include "gen/pipe.hh"
            #include "gen/random.hh"
            #include "gen/time.hh"
            #include <random>
            long use(Bacon::Array<int> a) {
                random plain;
                class random elaborated;
                time clock;
                pipe().apply(clock.apply(elaborated.apply(plain.apply(a))));
                return random() + ::random() + std::time(nullptr) + time(nullptr);
            }
        """)
        self.shell("g++ -std=c++17 -Wall -Werror -fsyntax-only `bacon --ccflags` host.cc")

    def test_includes_defines_and_the_depfile(self) -> None:
        self.write("my lib/gain#1.bch", "constexpr int gain = GAIN;\n")
        self.write("Foo.bcn", kernel("gain * x", before='#include "gain#1.bch"'))
        self.shell("bacon -I 'my lib' -DGAIN=3 -o out/kernels --depfile out/Foo.d Foo.bcn")
        self.assertEqual(
            self.read("out/Foo.d"),
            "out/kernels/Foo.cc: Foo.bcn my\\ lib/gain\\#1.bch\nmy\\ lib/gain\\#1.bch:\n",
        )

    def test_a_stale_header_says_so(self) -> None:
        self.shell("bacon Foo.bc && sed -i 's/BACON_ABI_VERSION == /&-/' gen/Foo.hh")
        self.assertIn("run bacon again", self.attempt("make -C gen").stderr)

    def test_the_compiler_loads_no_opencl(self) -> None:
        self.assertNotIn("OpenCL", self.shell("ldd $(command -v bacon)"))


if __name__ == "__main__":
    unittest.main()
