"""`bacon run` and `bacon devices`."""

import json
import os
import pty
import re
import subprocess
import unittest

import numpy
from workspace import SOURCE, Workspace, kernel

KERNELS = """
#include <bacon/ray.bch>
enum class Mode { add, scale };
struct Settings { int bias = 7; Array<int> values; };

kernel Array<float> adjust(Array<float> data, float3 by, Mode mode = Mode::add, bool flip = false) {
  SETUP:
    Array<float> out[data.size];
  BODY:
    @range [out.size];
    float x = data[flip ? out.size - 1 - $col : $col];
    out[$col] = mode == Mode::add ? x + by.x + by.y : x * by.z;
    return out;
}

kernel void shift(Settings settings) {
  BODY:
    @range [settings.values.size];
    settings.values[$col] += settings.bias;
}

kernel Array<float> depth(Mesh mesh, Bvh<Sphere> balls) {
  SETUP:
    Array<float> out[2];
  BODY:
    @range [1];
    Ray ray{{0.25f, 0.25f, 4}, {0, 0, -1}};
    out[0] = mesh.closest(ray).t;
    out[1] = balls.closest(ray).t;
    return out;
}
"""


class Run(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("my-kernels.bc", KERNELS)
        self.write("One.bc", kernel("100 / x"))
        self.write("data.txt", "3\n1 2 4\n")

    def test_prints_the_only_kernels_result(self) -> None:
        done = self.attempt("bacon run One.bc a=data.txt --time")
        self.assertEqual(done.stdout, "3\n100 50 25 \n")
        self.assertRegex(done.stderr, r"Kernel apply time: \d")
        self.assertFalse((self.folder / "gen").exists())

    def test_numbers_vectors_enums_and_defaults(self) -> None:
        run = "bacon run my-kernels.bc adjust data=data.txt by=1,-0.5,3"
        self.assertEqual(self.shell(run), "3\n1.5 2.5 4.5 \n")
        self.assertEqual(self.shell(f"{run} mode=scale flip=true -o out.txt"), "")
        self.assertEqual(self.read("out.txt"), "3\n12 6 3 \n")

    def test_a_void_kernel_shows_what_it_wrote(self) -> None:
        self.write("scenes/s.json", '{"values": "../data.txt"}')
        printed = self.shell("bacon run my-kernels.bc shift settings=scenes/s.json")
        self.assertEqual(json.loads(printed), {"bias": 7, "values": [8, 9, 11]})

    def test_meshes_and_trees(self) -> None:
        self.write("t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.write("balls.json", '[{"center": [0.25, 0.25, 0], "radius": 1}]')
        printed = self.shell("bacon run my-kernels.bc depth mesh=t.obj balls=balls.json")
        self.assertEqual(printed, "2\n4 3 \n")

    def test_wrong_words_show_the_signature(self) -> None:
        signature = "Array<float> adjust(Array<float> data, float3 by, [Mode mode], [bool flip])"
        run = "bacon run my-kernels.bc"
        self.refused(run, "several kernels", signature)
        self.refused(f"{run} adjst", "no kernel 'adjst'", signature)
        self.refused(f"{run} adjust", "missing a value for 'data', 'by'", signature)
        self.refused(f"{run} adjust dta=data.txt", "no parameter is named 'dta'", signature)
        self.refused(f"{run} adjust data.txt", "'data.txt' is not NAME=VALUE", signature)
        self.refused(f"{run} adjust by=1,2,3 by=1,2,3", "'by' is given twice")
        self.refused(f"{run} adjust data=data.txt by=1,2", "float3 by")
        self.refused(f"{run} adjust data=none.csv by=1,2,3", "none.csv")

    def test_a_failure_leaves_the_old_output(self) -> None:
        self.write("zero.txt", "2\n1 0\n")
        self.write("out.csv", "old")
        self.refused("bacon run One.bc a=zero.txt -o out.csv", "One.bc:8: in apply: ")
        self.refused("bacon run One.bc a=data.txt -o out.xyz", "out.xyz")
        self.refused("bacon run One.bc a=data.txt >/dev/full", "standard output")

    def test_no_other_program_is_needed(self) -> None:
        self.environment.update(CXX="false", BACON_CACHE_DIR=os.devnull, OCL_ICD_VENDORS=os.devnull)
        command = "bacon=$(command -v bacon); PATH= TMPDIR=absent $bacon run One.bc a=data.txt"
        self.assertEqual(self.shell(command), "3\n100 50 25 \n")

    def test_on_other_architectures_the_systems_compiler_and_opencl_serve(self) -> None:
        self.environment.update(TMPDIR=str(self.folder), BACON_CACHE_DIR="cache")
        run = "bacon run --cpu=other One.bc a="
        self.assertEqual(self.shell(f"{run}data.txt"), "3\n100 50 25 \n")
        self.assertEqual(list(self.folder.glob("bacon-*")), [])
        self.write("zero.txt", "2\n1 0\n")
        self.refused(f"{run}zero.txt", "One.bc:8: in apply: division by zero")
        self.refused(f"CXX=false {run}data.txt", "'false' did not compile SETUP")
        self.refused(f"CXXFLAGS=--no-such-flag {run}data.txt", "--no-such-flag")
        self.refused(f"OCL_ICD_VENDORS=/dev/null {run}data.txt", "no OpenCL driver")

    def test_setup_gives_the_bits_that_a_host_gets(self) -> None:
        table = (SOURCE / "grammar/builtins.def").read_text()
        functions = re.findall(r"^BUILTIN\((\w+), (\d), floating, device", table, re.MULTILINE)
        self.assertGreater(len(functions), 40)
        values = ["x * y + x", "pow(x, T(2))", "pow(T(10), x)", "pown(x, 3)", "rootn(x, 3)",
                  "ldexp(x, int(y))", "ilogb(x)", "int(1e9 * x)", "tan(T(0.349))", "cbrt(T(7))",
                  *(f"{name}({', '.join('xyx'[:int(arity)])})" for name, arity in functions)]
        pushes = "".join(f"out[i, next++] = {value};\n" for value in values)
        self.write("Maths.bc", f"""
            template <class T> void fill(Array2D<double> out, int i, int next, T x, T y) {{
                {pushes}
            }}
            kernel Array2D<double> all() {{
                Array2D<double> out[2000, {2 * len(values)}];
                for (int i = 0; i < out.rows; ++i) {{
                    double x = (i - 700) / 211.0, y = i % 37 * 0.31 - 2;
                    fill(out, i, 0, x, y);
                    fill(out, i, {len(values)}, float(x), float(y));
                }}
                return out;
            }}""")
        self.write("main.cc", '#include "gen/Maths.hh"\n#include <Bacon/IO.hh>\n'
                   'int main() { Bacon::save(Maths().all(), "host.npy"); }\n')
        del self.environment["CXXFLAGS"]
        self.shell("""
            bacon run Maths.bc -o run.npy
            bacon Maths.bc && make -s -C gen
            g++ main.cc gen/Maths.o `bacon --ccflags` `bacon --ldflags` && ./a.out""")
        ours, hosts = (numpy.load(self.folder / name) for name in ("run.npy", "host.npy"))
        differs = ((ours != hosts) & ~(numpy.isnan(ours) & numpy.isnan(hosts))).any(axis=0)
        self.assertEqual([value for value, is_wrong in zip(2 * values, differs) if is_wrong], [])

    def test_a_struct_of_arrays_is_saved_and_read_as_npz(self) -> None:
        self.write("Pair.bc", """
            struct Pair { Array4D<half> whole; Array3D<half> part; };
            kernel Pair next(Pair pair) { return {pair.whole, pair.whole.slice(1)}; }""")
        whole = numpy.arange(16, dtype=numpy.float16).reshape(2, 2, 2, 2)
        numpy.savez(self.folder / "in.npz", whole=whole, part=whole[0])
        self.shell("bacon run Pair.bc pair=in.npz -o out.npz")
        with numpy.load(self.folder / "out.npz") as saved:
            self.assertEqual((saved["part"].dtype, saved["part"].tolist()),
                             (whole.dtype, whole[1].tolist()))

    def test_only_the_chosen_kernel_is_compiled(self) -> None:
        explanation = self.shell("bacon run --explain my-kernels.bc adjust data=data.txt by=0,0,0")
        self.assertEqual(re.findall(r"kernel: (?!bacon_)(\w+)", explanation), ["adjust"])

    def test_a_cached_kernel_is_still_explained(self) -> None:
        self.write("Sums.bc", """
            kernel int twice(Array<int> a) {
                Array<int> kept[a.size];
                int total = 0;
                @range [a.size] { kept[$x] = a[$x]; @reduce total += a[$x]; }
                @range [a.size] { @reduce total += kept[$x]; }
                return total;
            }""")
        self.environment["BACON_CACHE_DIR"] = "cache"
        for _ in range(2):
            self.assertEqual(self.shell("bacon run Sums.bc a=data.txt"), "14\n")
            self.assertIn("'kept' is stored", self.shell("bacon run --explain Sums.bc a=data.txt"))

    def test_the_cache_saves_compiling_and_is_never_trusted(self) -> None:
        self.environment["BACON_CACHE_DIR"] = "cache"
        self.write("One.bc", kernel("TOP / x", before='#include "top.bch"'))
        self.write("far/top.bch", "#define TOP 100")

        def entries() -> set[int]:
            return {path.stat().st_ino for path in self.folder.glob("cache/plugins/*")}

        def run(compiles: bool, expected: str, flags: str = "") -> None:
            before = entries()
            printed = self.shell(f"bacon run -I far {flags} One.bc a=data.txt")
            self.assertEqual((printed.split()[1], entries() != before), (expected, compiles))

        run(True, "100")
        run(False, "100")
        self.shell("truncate --size=5000 cache/*/*")
        run(True, "100")
        self.write("far/top.bch", "\ufeff#define TOP 200")
        run(True, "200")
        run(False, "200")
        self.write("top.bch", "#ifndef TOP\n#define TOP 300\n#endif")
        run(True, "300")
        run(True, "400", "-DTOP=400")
        run(False, "300")
        self.environment["BACON_CACHE_DIR"] = "data.txt/cache"
        run(False, "300")

    def test_a_source_may_be_a_pipe(self) -> None:
        for value in ("1", "2"):
            source = f"kernel int one() {{ return {value}; }}"
            self.assertEqual(self.shell(f"echo '{source}' | bacon run /dev/stdin"), value + "\n")

    def test_long_work_shows_life_on_a_terminal(self) -> None:
        self.shell("mkfifo slow.txt")
        screen, terminal = pty.openpty()
        command = ["bacon", "run", "One.bc", "a=slow.txt"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment,
                              stdout=subprocess.DEVNULL, stderr=terminal) as process:
            os.close(terminal)
            shown = os.read(screen, 100)
            process.kill()
        os.close(screen)
        self.assertIn(b"Running apply... 1 s", shown)

    def test_devices(self) -> None:
        self.assertRegex(self.shell("BACON_DEVICE=0 bacon devices"), r"^\* 0  \w+  \S")
        self.assertIn("no OpenCL device", self.shell("OCL_ICD_VENDORS=$PWD bacon devices"))


if __name__ == "__main__":
    unittest.main()
