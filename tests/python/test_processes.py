"""Threads, other processes, Ctrl-C and standard output."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bacon

kernels = bacon.compile(r"""
enum Sign { even, odd };
struct Total { long sum; Sign sign; };
kernel Total total(int count) {
    long sum = 0;
    @range [count] { @reduce sum += $x; }
    return {sum, Sign(sum % 2)};
}
kernel void until_told(Array<int> flags) {
    while (flags[1] == 0) { @range [1] { flags[0] = 1; } }
}
kernel void greet() { printf("host\n"); @range [1] { printf("step\n"); } }
""")
COUNTS = [0, 2, 3_000_000, 5_000_003]
TOTALS = [kernels.Total(n * (n - 1) // 2, n * (n - 1) // 2 % 2) for n in COUNTS]


def python(code: str, **settings: str) -> "subprocess.CompletedProcess[bytes]":
    """In a process that has `kernels`, and nothing with which to compile."""
    start = "import pickle, sys; kernels = pickle.load(sys.stdin.buffer)\n"
    return subprocess.run([sys.executable, "-B", "-c", start + code], input=pickle.dumps(kernels),
                          env=os.environ | settings, capture_output=True, timeout=100)


def test_threads_share_a_kernel() -> None:
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(kernels.total, COUNTS * 8)) == TOTALS * 8


def test_a_call_lets_other_threads_run() -> None:
    flags = np.zeros(2, np.int32)
    caller = threading.Thread(target=kernels.until_told, args=[flags])
    caller.start()
    while not flags[0]:
        pass
    flags[1] = 1
    caller.join()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes(method: str) -> None:
    assert kernels.total(COUNTS[-1]) == TOTALS[-1]  # This starts threads, which a child lacks.
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(kernels.total, COUNTS) == TOTALS
        with pytest.raises(bacon.Error, match="outside flags") as caught:
            pool.apply(kernels.until_told, [np.zeros(1, np.int32)])
    assert caught.value.where == "<text>:10"


def test_damaged_code_is_refused() -> None:
    saved = bytearray(pickle.dumps(kernels))
    saved[len(saved) // 2] ^= 1
    with pytest.raises(bacon.Error, match="damaged"):
        pickle.loads(saved)


def test_ctrl_c_ends_a_kernel_between_steps() -> None:
    flags = np.zeros(2, np.int32)

    def interrupt() -> None:
        while not flags[0]:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        kernels.until_told(flags)
    signal.signal(signal.SIGINT, former)
    assert kernels.total(COUNTS[2]) == TOTALS[2]


def test_printed_lines_keep_their_order() -> None:
    done = python("print('before'); kernels.greet(); print('after', flush=True)")
    assert done.stdout.split() == [b"before", b"host", b"step", b"after"]


def test_python_may_end_while_a_daemon_calls() -> None:
    done = python("""
import threading, time
def calls():
    while True: kernels.total(1000)
threading.Thread(target=calls, daemon=True).start()
time.sleep(0.05)""")
    assert (done.returncode, done.stderr) == (0, b"")


def test_opencl_gives_the_same_and_clang_stays_out() -> None:
    code = "print(kernels.total(1000).sum, 'libclang' in open('/proc/self/maps').read())"
    assert python(code, OCL_ICD_VENDORS=os.devnull).stdout == b"499500 False\n"
    assert python(code, BACON_DEVICE="opencl").stdout.startswith(b"499500 ")
