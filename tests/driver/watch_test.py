"""`bacon run --watch`."""

import io
import json
import signal
import subprocess
import threading
import time
import unittest
from pathlib import Path

from PIL import Image  # type: ignore[import]
from workspace import Workspace, kernel

FILL = """kernel Array2D<uchar> fill() {
    Array2D<uchar> picture[600, 600];
    @range [600, 600] { picture[$y, $x] = $x == 599 ? SHADE : ($x * $y * 2654435761u) >> 24; }
    return picture;
}"""


class Watch(Workspace):
    def start(self, *words: str) -> None:
        self.watcher = self.enterContext(subprocess.Popen(
            ["bacon", "run", "--watch", *words], cwd=self.folder, env=self.environment, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self.addCleanup(self.watcher.terminate)

    def next_run(self) -> str:
        """All that it prints, up to the line that says how it ended."""
        assert self.watcher.stdout
        printed = ""
        for line in self.watcher.stdout:
            printed += line
            if line.endswith("; waiting for a change\n"):
                return printed
        self.fail(printed)

    def expect(self, text: str) -> None:
        self.assertIn(text, self.next_run())

    def children(self) -> list[str]:
        tasks = Path(f"/proc/{self.watcher.pid}/task").glob("*/children")
        return [child for task in tasks for child in task.read_text().split()]

    def test_each_kind_of_file_is_watched_and_errors_are_survived(self) -> None:
        self.write("K.bc", kernel("x + GAIN", before='#include "parts/gain.bch"'))
        self.start("K.bc", "a=in put.csv")
        self.expect("file not found")
        self.write("parts/gain.bch", "#define GAIN 100")
        self.expect("in put.csv")
        self.write("in put.csv", "1\n")
        self.expect("101 \nbacon: done")
        self.write("in put.csv", "2\n")
        self.expect("102")
        self.write("parts/gain.bch", "#define GAIN a[5]")
        self.expect("is outside a[1]")
        self.write("draft", "#define GAIN 200")
        (self.folder / "draft").replace(self.folder / "parts/gain.bch")
        self.expect("202")
        (self.folder / "K.bc").unlink()
        self.expect("cannot read 'K.bc'")
        self.write("K.bc", kernel("x * 7"))
        self.expect("14")

    def test_includes_of_a_cached_kernel_and_files_that_a_file_names(self) -> None:
        self.write("gain.bch", "#define GAIN 1")
        self.write("K.bc", '#include "gain.bch"\nstruct In { Array<int> a; };\n'
                           "kernel int first(In in) { return in.a[0] * GAIN; }")
        self.write("in.json", json.dumps({"a": "a.csv"}))
        self.write("a.csv", "5\n")
        self.shell("bacon run K.bc in=in.json")
        self.start("K.bc", "in=in.json")
        self.expect("5\n")
        self.write("gain.bch", "#define GAIN 3")
        self.expect("15\n")
        self.write("a.csv", "6\n")
        self.expect("18\n")

    def test_its_own_result_does_not_start_it_again(self) -> None:
        self.write("K.bc", kernel())
        self.write("a.csv", "1\n")
        self.start("K.bc", "a=a.csv", "-o", "./a.csv")
        self.expect("bacon: saved ./a.csv")
        time.sleep(0.5)
        self.assertEqual(self.read("a.csv"), "2\n")

    def test_a_change_ends_a_run_and_a_signal_ends_both(self) -> None:
        endless = "kernel int k(int n) { while (n != 1) n += 2; return n; }"
        self.write("K.bc", endless)
        self.start("K.bc", "n=0")
        while not self.children():
            time.sleep(0.01)
        self.write("K.bc", "kernel int k(int n) { return n + 42; }")
        self.expect("42")
        self.write("K.bc", endless)
        while not self.children():
            time.sleep(0.01)
        self.watcher.terminate()
        # The pipe ends only when the run has let go of it too.
        self.assertEqual(self.watcher.communicate(timeout=60)[0], "")
        self.assertEqual(self.watcher.returncode, -signal.SIGTERM)

    def test_a_viewer_sees_only_whole_pictures(self) -> None:
        self.write("K.bc", FILL.replace("SHADE", "0"))
        self.start("K.bc", "-o", "out.png")
        self.expect("saved out.png")
        seen = set()
        is_over = threading.Event()

        def view() -> None:
            while not is_over.wait(0.001):
                seen.add((self.folder / "out.png").read_bytes())

        viewer = threading.Thread(target=view)
        viewer.start()
        self.addCleanup(is_over.set)
        for shade in ("1", "broken", "2"):
            self.write("K.bc", FILL.replace("SHADE", shade))
            self.next_run()
            time.sleep(0.05)
        is_over.set()
        viewer.join()
        self.assertCountEqual([Image.open(io.BytesIO(each)).getpixel((599, 599)) for each in seen],
                              [0, 1, 2])
        self.assertCountEqual([path.name for path in self.folder.iterdir()], ["K.bc", "out.png"])

    def test_not_on_a_cluster(self) -> None:
        self.refused("bacon run --watch --mpi K.bc", "--watch cannot be used with --mpi")


if __name__ == "__main__":
    unittest.main()
