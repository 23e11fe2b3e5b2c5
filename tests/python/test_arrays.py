"""Arrays as NumPy's users hold them."""

import array
import ctypes
import gc
import mmap
import resource
import weakref
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import bacon

kernels = bacon.compile("""
kernel Array2D<float> twice(Array2D<float> grid) {
    Array2D<float> out[grid.rows, grid.cols];
    @range [out.rows, out.cols] { out[$row, $col] = 2 * grid[$row, $col]; }
    return out;
}
kernel void add(Array2D<float> target, Array2D<float> source) {
    @range [target.rows, target.cols] { target[$row, $col] += source[$col, $row]; }
}
kernel void fill_both(Array<int> first, Array<int> second) {
    for (int i = 0; i < first.size; ++i) first[i] = 1;
    for (int i = 0; i < 3; ++i) second[i] = 2;
}
kernel Array<float3> along(Array<float3> points) {
    for (int i = 0; i < points.size; ++i) points[i] += float3{1, 2, 3};
    return points;
}
kernel Array<float3> corners(int count) { Array<float3> all[count]; return all; }
#define SAME(name, type) kernel type name(type values) { return values; }
SAME(floats, Array<float>) SAME(doubles, Array<double>) SAME(bytes, Array<uchar>)
SAME(ints, Array<int>) SAME(longs, Array<long>) SAME(ulongs, Array<ulong>) SAME(flags, Array<bool>)
SAME(halves, Array4D<half>)
kernel Array3D<half> part(Array4D<half> values, int index) { return values.slice(index); }
SAME(points, Array<float3>) SAME(pixels, Image2D<uchar4>) SAME(volume, Array3D<short>)
""")


def grid() -> Any:
    return np.arange(36, dtype=np.float32).reshape(6, 6)


def unaligned(values: Any) -> Any:
    moved: Any = np.ndarray(values.shape, values.dtype, bytearray(values.nbytes + 1), 1)
    moved[...] = values
    return moved


class OnlyDLPack:
    def __init__(self, values: Any) -> None:
        self.values = values

    def __dlpack__(self) -> object:
        return self.values.__dlpack__()

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0


LAYOUTS: list[Callable[[Any], Any]] = [
    lambda a: a, np.asfortranarray, unaligned, lambda a: a.T, lambda a: a[::2, 1::2],
    lambda a: a[::-1, ::-1], lambda a: a.astype(">f4"), lambda a: a[:0, :0], lambda a: a[2:3, 4:5]]


@pytest.mark.parametrize("laid_out", [
    *LAYOUTS, lambda a: a.astype(np.float64), lambda a: a.astype(np.int8), lambda a: a > 7,
    lambda a: a.astype(np.float16), lambda a: a.tolist(), lambda a: np.broadcast_to(a[0], (4, 6)),
    memoryview, lambda a: a[:, :0], lambda a: a.astype(object)])
def test_any_layout_is_read(laid_out: Callable[[Any], Any]) -> None:
    given = laid_out(grid())
    result = kernels.twice(given)
    assert type(result) is np.ndarray and result.dtype == np.float32 and result.flags.writeable
    assert np.array_equal(result, 2 * np.asarray(given, np.float32))


@pytest.mark.parametrize("wrapped", [lambda a: a, OnlyDLPack])
@pytest.mark.parametrize("laid_out", LAYOUTS)
def test_any_layout_is_written(laid_out: Callable[[Any], Any], wrapped: Any) -> None:
    whole, expected = grid(), grid()
    target, wanted = laid_out(whole), laid_out(expected)
    if wrapped is OnlyDLPack and not (target.dtype.isnative and target.flags.aligned):
        return  # DLPack cannot describe these.
    wanted += 5
    kernels.add(wrapped(target), np.full(target.shape, 5))
    assert np.array_equal(target, wanted) and np.array_equal(whole, expected)


def test_the_right_layout_is_used_in_place() -> None:
    for kernel, given in [(kernels.floats, grid()[1]), (kernels.flags, np.ones(3, bool)),
                          (kernels.pixels, np.ones((2, 3, 4), np.uint8)),
                          (kernels.longs, np.ones(3, np.longlong)),
                          (kernels.volume, np.ones((2, 3, 4), np.int16))]:
        for wrapped in (given, memoryview(given), *[OnlyDLPack(given)] * (given.dtype != bool)):
            result = kernel(wrapped)
            assert result.shape == given.shape and result.ctypes.data == given.ctypes.data


def test_other_buffers() -> None:
    assert kernels.bytes(b"\x01\x02").tolist() == [1, 2]
    assert kernels.floats(range(3)).tolist() == [0, 1, 2]
    first = array.array("i", [0, 0])
    second = memoryview(mmap.mmap(-1, 12)).cast("i")
    kernels.fill_both(first, second)
    assert (first.tolist(), second.tolist()) == ([1, 1], [2, 2, 2])


def test_a_tensor_on_another_device_is_refused() -> None:
    class OnGpu(OnlyDLPack):
        def __dlpack__(self) -> object:
            capsule = super().__dlpack__()
            pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
                ("PyCapsule_GetPointer", ctypes.pythonapi))
            ctypes.c_int32.from_address(pointer(capsule, b"dltensor") + 8).value = 2  # CUDA.
            return capsule

    with pytest.raises(TypeError, match="'grid'.* not in the CPU's memory"):
        kernels.twice(OnGpu(grid()))


def test_a_large_array_goes_in_and_out_with_no_copy() -> None:
    def peak() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

    large = np.ones((5000, 5000), np.float32)
    before = peak()
    result = kernels.twice(large)
    assert result[-1, -1] == 2 and peak() - before < 1.2 * large.nbytes


def test_a_returned_argument_keeps_its_owner_and_its_protection() -> None:
    given = np.arange(4, dtype=np.float32)
    given.flags.writeable = False
    owner = weakref.ref(given)
    result = kernels.floats(given)
    del given
    assert owner() is not None and not result.flags.writeable
    del result
    assert owner() is None

    growing = bytearray(4)
    held = kernels.bytes(growing)
    with pytest.raises(BufferError):
        growing.extend(bytes(1 << 20))
    assert held.size == 4


def test_a_result_outlives_its_module() -> None:
    own = bacon.compile("kernel Array<int> seven() { Array<int> a[9]; a[8] = 7; return a; }")
    result, module = own.seven(), weakref.ref(own.seven._plugin)
    del own
    gc.collect()
    assert module() is None and result[8] == 7


@pytest.mark.parametrize("kernel, values", [
    ("bytes", [0, 255.0]), ("ints", [-2.0 ** 31]), ("flags", [0, 1]), ("longs", [2 ** 63 - 1, 1.0]),
    ("ulongs", [2 ** 64 - 1, 0]), ("floats", [np.inf, 2.0 ** 127]), ("doubles", [2 ** 70]),
    ("ints", np.array([65504], np.float16)), ("longs", np.array([2 ** 63 - 1], np.uint64)),
    ("ints", [])])
def test_values_that_fit_are_converted(kernel: str, values: Any) -> None:
    assert getattr(kernels, kernel)(values).tolist() == np.asarray(values, object).tolist()


@pytest.mark.parametrize("kernel, values, culprit", [
    ("bytes", [0, 256], r"256 at \[1\]"), ("bytes", np.array([-1], np.int8), "-1"),
    ("ints", [1.5], "1.5"), ("ints", [np.nan], "nan"), ("ints", [2.0 ** 31], "2147483648"),
    ("flags", [2], "2"), ("longs", np.array([2.0 ** 63]), "9.22"), ("longs", [2 ** 63], "922"),
    ("ulongs", [2 ** 64], "18446744073709551616"), ("floats", [1e39], r"1e\+39"),
    ("ints", np.array([-np.inf], np.float16), "-inf")])
def test_values_that_do_not_fit_are_refused(kernel: str, values: Any, culprit: str) -> None:
    with pytest.raises(ValueError, match=f"'values'.*{culprit}.* does not fit"):
        getattr(kernels, kernel)(values)


@pytest.mark.parametrize("given, error, cause", [
    (np.ones(3), ValueError, r"\(rows, cols\), not \(3,\)"), (1.5, ValueError, r"not \(\)"),
    (np.ones((2, 2, 2), np.float32), ValueError, "shape"), (None, TypeError, "not None"),
    (np.ones((2, 2), complex), TypeError, "complex"), ([["a"]], TypeError, "real numbers"),
    (np.ones((2, 2), "M8[s]"), TypeError, "datetime"),
    ([[1, None]], TypeError, r"not None at \[0, 1\]"),
    (cast(Any, np.ma).masked_less(grid(), 1), ValueError, "masked"),
    ([[1, 2], [3]], (ValueError, TypeError), ""),
    (np.broadcast_to(np.float32(1), (1, 2 ** 31)), ValueError, "extent above")])
def test_a_wrong_array_names_its_parameter(given: Any, error: Any, cause: str) -> None:
    with pytest.raises(error, match=f"twice.*'grid'.*{cause}"):
        kernels.twice(given)


def test_a_written_array_must_be_able_to_hold_the_result() -> None:
    locked = grid()
    locked.flags.writeable = False
    for target, cause in [(locked, "read-only"), (locked.T, "read-only"), ([[1.0]], "'list'"),
                          (np.ones((6, 6)), "float32, not float64"),
                          (as_strided(grid(), (3, 3), (4, 4)), "share their memory"),
                          (as_strided(grid(), (3, 3), (0, 4)), "share their memory")]:
        with pytest.raises(TypeError, match=f"'target'.* is written.*{cause}"):
            kernels.add(target, grid())


@pytest.mark.parametrize("target, source", [("a", "a"), ("a", "T"), ("T", "a"), ("T", "T")])
def test_a_read_array_has_the_values_from_before_the_call(target: str, source: str) -> None:
    values = grid()
    views = {"a": values, "T": values.T}
    expected = views[target] + views[source].T
    kernels.add(views[target], views[source])
    assert np.array_equal(views[target], expected)


def test_written_arrays_may_interleave_but_not_overlap() -> None:
    values = np.zeros(6, np.int32)
    for first, second in [(values, values), (values[::2], values), (values[::2], values[::2])]:
        with pytest.raises(bacon.Error, match="first and second are both written"):
            kernels.fill_both(first, second)
    kernels.fill_both(values[::2], values[1::2])
    assert values.tolist() == [1, 2] * 3


def test_a_copy_comes_back_after_a_fault() -> None:
    values = np.zeros(4, np.int32)
    with pytest.raises(bacon.Error, match=r"\[2\] is outside second"):
        kernels.fill_both(np.zeros(1, np.int32), values[::2])
    assert values.tolist() == [2, 0, 2, 0]


def test_vectors_of_three() -> None:
    packed = grid()[:, :3].copy()
    result = kernels.points(packed)
    assert result.strides == (16, 4) and np.array_equal(result, packed)

    own = kernels.corners(5)
    assert np.shares_memory(kernels.along(own[1:]), own)
    assert own.tolist() == [[0, 0, 0]] + [[1, 2, 3]] * 4

    with_alpha = np.full((2, 4), 9, np.float32)
    kernels.along(with_alpha[:, :3])
    assert with_alpha.tolist() == [[10, 11, 12, 9]] * 2
    with pytest.raises(ValueError, match=r"'points'.*\(n, 3\), not \(2, 4\)"):
        kernels.along(with_alpha)
    assert kernels.points([]).shape == kernels.corners(0).shape == (0, 3)


def test_four_dimensions_of_halves() -> None:
    values = np.arange(24, dtype=np.float16).reshape(2, 3, 2, 2)
    assert kernels.halves(values).ctypes.data == values.ctypes.data
    part = kernels.part(values, 1)
    assert np.shares_memory(part, values) and np.array_equal(part, values[1])
    thirds = values.T.astype(float) / 3
    assert np.array_equal(kernels.part(thirds, 1), thirds[1].astype(np.float16))
    with pytest.raises(ValueError, match="70000 at .* does not fit in type half"):
        kernels.halves([[[[70000]]]])


def test_pytorch_works_in_place() -> None:
    torch = pytest.importorskip("torch")
    tensor = torch.ones(3, 3)
    kernels.add(tensor, tensor)
    kernels.add(tensor[::2, ::2], torch.ones(2, 2, dtype=torch.int64))
    assert tensor.tolist() == [[3, 2, 3], [2, 2, 2], [3, 2, 3]]
    assert kernels.floats(tensor[1]).ctypes.data == tensor[1].data_ptr()
    assert kernels.twice(torch.ones(0, 2)).shape == (0, 2)
    assert kernels.twice(torch.full((1, 1), 1.5, dtype=torch.bfloat16)).tolist() == [[3]]
    for wrong, cause in [(torch.ones(1, 1, requires_grad=True), "detach"),
                         (torch.ones(1, 1, dtype=torch.cfloat).conj().imag, "resolve_neg")]:
        with pytest.raises(TypeError, match=f"'grid'.*{cause}"):
            kernels.twice(wrong)
