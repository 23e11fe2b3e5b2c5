"""`bacon run --mpi`, and a host that is built with mpicxx."""

import os
import subprocess
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

BACON = Path(os.environ["BACON_BUILD_DIR"], "bin/bacon")
MPIRUN = Path(__file__).resolve().parent / "mpirun.sh"

KERNEL = """
kernel Array<int> quotients(Array<int> divisors) {
  SETUP: Array<int> out[divisors.size];
  BODY:  @range [out.size]; out[$x] = 60 / divisors[$x]; return out;
}
"""

HOST = """
#include "gen/Divide.hh"
#include <Bacon/Cluster.hh>
#include <Bacon/IO.hh>
#include <csignal>

int main(int count, char** words) {
    int threading = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Bacon::Cluster cluster(MPI_COMM_WORLD);
    Divide kernels(cluster);
    if (count > 1 && rank == 1) std::raise(SIGKILL);
    Bacon::Array result = kernels.quotients(Bacon::Array<int>(2, {2, 3}));
    if (rank == 0) Bacon::save(result, "out.txt");
    MPI_Finalize();
}
"""


class OnRanks(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        (self.folder / "Divide.bc").write_text(KERNEL)
        (self.folder / "good.txt").write_text("3  2 3 4")
        (self.folder / "zero.txt").write_text("3  2 0 4")
        self.out = self.folder / "out.txt"

    def shell(self, command: str) -> "subprocess.CompletedProcess[str]":
        tools = {"PATH": f"{BACON.parent}:{MPIRUN.parent}:{os.environ['PATH']}"}
        return subprocess.run(command, shell=True, cwd=self.folder, env=os.environ | tools,
                              capture_output=True, text=True, timeout=300)

    def test_only_one_rank_prints(self) -> None:
        run = self.shell("mpirun.sh 3 bacon run --mpi Divide.bc divisors=good.txt")
        self.assertEqual((run.returncode, run.stdout), (0, "3\n30 20 15 \n"), run.stderr)

    def test_a_fault_is_reported_once_and_writes_nothing(self) -> None:
        run = self.shell("mpirun.sh 3 bacon run --mpi Divide.bc divisors=zero.txt -o out.txt")
        self.assertEqual(run.returncode, 1)
        self.assertEqual(run.stderr.count("division by zero at $col = 1"), 1, run.stderr)
        self.assertFalse(self.out.exists())

    def test_a_rank_that_fails_alone_ends_the_job(self) -> None:
        command = "bacon run --mpi Divide.bc -o out.txt divisors="
        (self.folder / "rank0.txt").write_text("1 5")
        run = self.shell(f"mpirun.sh 2 sh -c '{command}rank$OMPI_COMM_WORLD_RANK.txt'")
        self.assertNotEqual(run.returncode, 0)
        self.assertIn("rank1.txt", run.stderr)
        self.assertFalse(self.out.exists())

    def test_a_host_builds_with_mpicxx_and_ends_when_a_rank_dies(self) -> None:
        (self.folder / "main.cc").write_text(HOST)
        build = self.shell("bacon Divide.bc && make -s -C gen && "
                           "mpicxx -o main main.cc gen/*.o `bacon --ccflags` `bacon --ldflags`")
        self.assertEqual(build.returncode, 0, build.stderr)
        self.assertNotEqual(self.shell("mpirun.sh 2 ./main die").returncode, 0)
        self.assertFalse(self.out.exists())
        self.assertEqual(self.shell("mpirun.sh 2 ./main").returncode, 0)
        self.assertEqual(self.out.read_text(), "2\n30 20 \n")


if __name__ == "__main__":
    unittest.main()
