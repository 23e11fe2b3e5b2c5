"""Kernels at the edge of what a process may hold."""

import unittest

from workspace import Workspace

WINDOW = """
kernel int corner(int length, int taps, int step) {
  SETUP:
    Array<int> x[length + taps * step];
    Array2D<int> weights[8, taps];
    Array2D<int> y[weights.rows, length];
    array_fill(x, 2);
    array_fill(weights, 3);
    int last = 0;
  BODY:
    @range [y.rows, y.cols];
    int total = 0;
    for (int k = 0; k < taps; ++k) total += weights[$row, k] * x[$col + k * step];
    y[$row, $col] = total;
    @reduce last = max(last, total);
    return last;
}
"""

OWN_ARRAY = """
kernel Array<int> mirrored(const int length) {
  SETUP:
    Array<int> out[9];
  BODY:
    @range [out.size];
    int own[length];
    for (int i = 0, next = $col; i < length; next = own[i++] + 1) own[i] = next;
    out[$col] = own[length - 1 - $col];
    return out;
}
"""

GROUP_ARRAY = """
kernel Array<int> swapped(const int length, int members) {
  SETUP:
    Array<int> out[2];
    local int shared[2];
  BODY:
    @range [out.size];
    @group [members];
    int own[length];
    for (int i = 0; i < length; ++i) own[i] = i + $col;
    shared[$local_col] = own[length - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[$col] = shared[members - 1 - $local_col];
    return out;
}
"""


class Memory(Workspace):
    def test_a_sliding_window_is_not_copied_for_each_trip(self) -> None:
        self.write("Window.bc", WINDOW)
        self.assertIn("pack: 'x'", self.shell("bacon --explain Window.bc"))
        # Its panels would take 2.4 GB.
        command = "ulimit -d 2000000; bacon run Window.bc length=600000 taps=1000 step=1"
        self.assertEqual(self.shell(command).split(), ["6000"])

    def test_private_arrays_may_take_exactly_their_limit(self) -> None:
        self.write("Own.bc", OWN_ARRAY)
        command = "ulimit -s 4096; BACON_DEVICE=opencl BACON_LANES=8 bacon run Own.bc length="
        self.assertEqual(self.shell(command + "65536").split(), ["9"] + ["65535"] * 9)
        self.refused(command + "65537", "bytes of private arrays, but the limit is 2097152")

    def test_a_small_group_is_not_charged_for_a_whole_vector(self) -> None:
        self.write("Group.bc", GROUP_ARRAY)
        self.assertIn("vectorise:", self.shell("bacon --explain Group.bc"))
        for device in ["cpu", "opencl"]:
            command = f"ulimit -s 4096; BACON_DEVICE={device} bacon run Group.bc members=2 length="
            self.assertEqual(self.shell(command + "250000").split(), ["2", "250000", "249999"])
            self.assertEqual(self.shell(command + "5").split(), ["2", "5", "4"])


if __name__ == "__main__":
    unittest.main()
