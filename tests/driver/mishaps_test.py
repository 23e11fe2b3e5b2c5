"""Interrupts and full disks: `bacon` leaves nothing behind, and blames the right party."""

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


class Mishaps(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("One.bc", kernel())
        self.write("data.txt", "1 5")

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

    def test_an_interrupt_leaves_the_old_result_and_no_draft(self) -> None:
        self.write("Big.bc", BIG)
        self.write("out.csv", "old")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.interrupt("bacon run Big.bc -o out.csv", number,
                           lambda: any(self.folder.glob(".bacon-*")))
            self.assertEqual(self.read("out.csv"), "old")

    def test_a_lack_of_room_is_named(self) -> None:
        """A limit on the size of a file stands for a full disk."""
        run = "bacon run One.bc a=data.txt"
        self.refused("ulimit -f 2; bacon One.bc", "gen/One.cc: File too large")
        self.shell(run)
        self.refused(f"ulimit -f 2; {run}", "cannot write the compiled kernel", "File too large")
        self.refused(f"{run} >/dev/full", "standard output: No space left on device")


if __name__ == "__main__":
    unittest.main()
