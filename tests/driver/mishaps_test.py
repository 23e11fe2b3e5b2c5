"""Interrupts and full disks: `bacon` leaves nothing behind, and blames the right party."""

import os
import signal
import subprocess
import time
import unittest
from collections.abc import Callable

from workspace import Workspace, kernel

BIG = """
kernel Array2D<float> big() {
  SETUP: Array2D<float> all[4000, 4000];
  BODY:  @range [all.rows, all.cols]; all[$row, $col] = 0.37f * $col; return all;
}
"""
# Its child outlives it, and makes a file as it ends.
SLOW_COMPILER = """#!/bin/sh
(
    trap 'sleep 0.1; mkdir -p "$TMPDIR/late"; exit' TERM
    touch "$TMPDIR/started"
    while true; do sleep 0.05; done
) 2>/dev/null &
wait
"""


class Mishaps(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("One.bc", kernel())
        self.write("data.txt", "1 5")
        (self.folder / "tmp").mkdir()
        self.environment["TMPDIR"] = str(self.folder / "tmp")

    def interrupt(self, command: str, number: int, is_ready: Callable[[], bool]) -> None:
        before = set(self.folder.rglob("*"))
        with subprocess.Popen(["env", "--default-signal", *command.split()], cwd=self.folder,
                              env=self.environment, stderr=subprocess.PIPE) as process:
            while not is_ready() and process.poll() is None:
                time.sleep(0.002)
            process.send_signal(number)
            # This also waits for any child that is left, since it would hold the pipe.
            complaints = process.communicate(timeout=100)[1]
        self.assertEqual((process.returncode, complaints), (-number, b""))
        self.assertEqual(set(self.folder.rglob("*")), before)

    def test_an_interrupt_stops_the_compiler_and_removes_its_files(self) -> None:
        self.write("cxx", SLOW_COMPILER)
        os.chmod(self.folder / "cxx", 0o755)
        self.environment["CXX"] = "./cxx"
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.interrupt("bacon run One.bc a=data.txt", number,
                           lambda: any(self.folder.rglob("started")))

    def test_an_interrupt_leaves_the_old_result_and_no_draft(self) -> None:
        self.write("Big.bc", BIG)
        self.write("out.csv", "old")
        for number in signal.SIGINT, signal.SIGTERM:
            self.interrupt("bacon run Big.bc -o out.csv", number,
                           lambda: any(self.folder.glob(".bacon-*")))
            self.assertEqual(self.read("out.csv"), "old")

    def test_a_lack_of_room_is_named(self) -> None:
        """A limit on the size of a file stands for a full disk."""
        run = "bacon run One.bc a=data.txt"
        self.refused("ulimit -f 2; bacon One.bc", "gen/One.cc: File too large")
        self.refused(f"ulimit -f 100; BACON_CACHE_DIR=/dev/null CXX=false {run}",
                     "no room to compile the kernel's wrapper in", "File too large")
        self.refused(f"TMPDIR=absent BACON_CACHE_DIR=/dev/null {run}", "absent (TMPDIR): No such")
        self.shell(run)
        self.refused(f"ulimit -f 2; {run}", "cannot write the compiled kernel", "File too large")
        self.refused(f"{run} >/dev/full", "standard output: No space left on device")


if __name__ == "__main__":
    unittest.main()
