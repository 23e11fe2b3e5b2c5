"""Numbers, vectors, enums, structs and matrices, and the names and defaults of parameters."""

import copy
import inspect
import pickle
from collections import namedtuple
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

import bacon

kernels = bacon.compile("""
#include <bacon/matrix.bch>
enum class Mode : uchar { add, None = 4 };
struct Particle { float3 from; double mass = 2; Mode mode; bool alive = true; };
namespace shapes { struct Fan { float3 tips[2]; Particle owners[2]; int counts[2][3]; }; }
struct Stored { half small = 1.5f; };
struct Job { int bias = 7; Array<int> in; Array<int> out; };
struct Found { int count; Array<Particle> all; Array2D<float> none; };

#define SAME(name, type) kernel type name(type value) { return value; }
SAME(flag, bool) SAME(byte, char) SAME(whole, int) SAME(big, ulong) SAME(real, float)
SAME(stored, Stored)
SAME(precise, double) SAME(vector, int3) SAME(mode, Mode) SAME(particle, Particle)
SAME(fan, shapes::Fan) SAME(fans, Array<shapes::Fan>)
SAME(matrix, mat3) SAME(matrices, Array<mat3>)

kernel float lambda(float from, float from_ = 0.5, float2 self = {1, 2}, Mode mode = Mode::None) {
    return 1000 * from + 100 * from_ + 10 * self.y + int(mode);
}
kernel float3 apply(mat3 m, float3 v) { return m * v; }
kernel void fall(Array<Particle> particles) {
    @range [particles.size] { particles[$x].from.y -= particles[$x].mass; }
}
kernel Found find(Array<Particle> particles) {
    Array2D<float> none[0, 0];
    return {particles.size, particles.clone(), none};
}
kernel void work(Job job) {
    for (int i = 0; i < job.in.size; ++i) job.out[i] = job.in[i] + job.bias;
}
""")
Particle = kernels.Particle


@pytest.mark.parametrize("kernel, given, expected", [
    ("flag", True, True), ("flag", np.bool_(True), True), ("flag", 0, False), ("byte", -128, -128),
    ("whole", np.int64(7), 7), ("whole", 3.0, 3), ("whole", np.array(4), 4), ("whole", True, 1),
    ("big", 2 ** 64 - 1, 2 ** 64 - 1), ("real", 0.1, float(np.float32(0.1))), ("real", 3, 3.0),
    ("real", np.float16(0.5), 0.5), ("real", -np.inf, -np.inf), ("precise", 0.1, 0.1),
    ("precise", 2 ** 80, 2.0 ** 80)])
def test_scalars(kernel: str, given: Any, expected: Any) -> None:
    result = getattr(kernels, kernel)(given)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize("kernel, given, error", [
    ("flag", 2, ValueError), ("byte", 128, ValueError), ("whole", 2.5, ValueError),
    ("whole", np.int64(2 ** 40), ValueError), ("big", -1, ValueError), ("real", 1e39, ValueError),
    ("precise", 10 ** 400, ValueError), ("real", "1", TypeError), ("real", None, TypeError),
    ("real", 1j, TypeError), ("real", np.ones(1), TypeError), ("vector", (1, 2), ValueError),
    ("vector", 1, ValueError), ("vector", (1, 2, 0.5), ValueError), ("mode", "ad", ValueError),
    ("particle", 5, TypeError), ("particle", {"mas": 1}, TypeError),
    ("particle", {"mass": "x"}, TypeError), ("fan", {"counts": [[1, 2, 3]]}, ValueError),
    ("fans", np.ones(3), TypeError), ("fans", [5], TypeError), ("matrix", np.eye(4), ValueError)])
def test_a_wrong_value_names_its_parameter(kernel: str, given: Any, error: Any) -> None:
    with pytest.raises(error, match=rf"{kernel}\(\): 'value"):
        getattr(kernels, kernel)(given)


def test_vectors_and_enums() -> None:
    for given in [(1, 2, 3), [1, 2, 3], np.array([1.0, 2, 3]), range(1, 4)]:
        assert kernels.vector(given).tolist() == [1, 2, 3]
    for mode in [kernels.Mode.None_, "None", "None_", 4]:
        assert kernels.mode(mode) is kernels.Mode.None_
    assert kernels.mode(9) == 9


def test_names_and_defaults() -> None:
    call = kernels.lambda_
    assert call(1) == 1074
    assert call(self=(0, 3), from__=2, from_=1) == call(2, 1, [0, 3], mode=4) == 2134
    assert list(inspect.signature(call).parameters) == ["from__", "from_", "self", "mode"]
    assert call.__doc__ == ("float lambda_(float from__, float from_ = 0.5, "
                            "float2 self = (1.0, 2.0), Mode mode = <Mode.None_: 4>)")
    assert kernels.work.__doc__ == "void work(Job job)\n\nIt writes job.out."
    assert call.__doc__ in str(kernels.__doc__) and "lambda_" in dir(kernels)
    mistakes: list[tuple[Any, Any, str]] = [
        ((), {}, "missing a value for 'from__'"), ((1,), {"sef": 1}, "no parameter is named 'sef'"),
        ((1,), {"from__": 1}, "'from__' is given twice"), ((1,) * 5, {}, "5 .* too many")]
    for values, named, cause in mistakes:
        with pytest.raises(TypeError, match=f"{cause}; the kernel is\n    float lambda_"):
            call(*values, **named)
    with pytest.raises(AttributeError, match="'lamda'.*lambda_"):
        kernels.lamda


def test_a_struct_is_a_dict_or_an_object() -> None:
    expected = Particle((1, 2, 3), alive=False)
    fields: dict[str, Any] = {"from_": (1, 2, 3), "mass": 2, "mode": "add", "alive": False}
    record = np.array([((1, 2, 3), 2, 0, False)], Particle.dtype)[0]
    named: Any = namedtuple("named", "alive mode mass from_")
    for given in [expected, fields, {"from": [1, 2, 3], "alive": 0}, SimpleNamespace(**fields),
                  record, tuple(fields.values()), named(**fields)]:
        result = kernels.particle(given)
        assert result == expected != Particle()
    assert (result.from_.tolist(), result.mass, result.mode) == ([1, 2, 3], 2, kernels.Mode.add)
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    with pytest.raises(AttributeError, match="no field 'mas'"):
        result.mas = 1


def test_a_half_in_a_struct() -> None:
    assert (kernels.stored({}).small, kernels.stored({"small": 2049}).small) == (1.5, 2048)


def test_c_arrays_in_a_struct() -> None:
    given = {"tips": [(1, 2, 3), (4, 5, 6)], "owners": [{}, {"mass": 5}], "counts": np.eye(2, 3)}
    fan = kernels.fan(given)
    assert type(fan) is kernels.Fan is kernels.shapes.Fan
    assert fan.tips.tolist() == [[1, 2, 3], [4, 5, 6]] and fan.counts[1].tolist() == [0, 1, 0]
    assert [owner.mass for owner in fan.owners] == [2, 5]
    fans = kernels.fans([{}, fan, given])
    assert kernels.fan(kernels.fans(fans[::-1])[0]) == kernels.fan(fans[1]) == fan


def test_an_array_of_structs() -> None:
    assert Particle.dtype.itemsize == 32 and Particle.dtype.fields["mass"][1] == 16
    particles = np.zeros(4, Particle.dtype)
    particles["mass"] = [1, 2, 3, 4]
    kernels.fall(particles)
    kernels.fall(particles[::2])
    assert particles["from_"][:, 1].tolist() == [-2, -2, -6, -4]

    packed = np.ones(2, [("alive", "?"), ("mode", "u1"), ("mass", ">f8"), ("from", "f4", 3)])
    kernels.fall(packed)
    assert packed["from"].tolist() == [[1, 0, 1]] * 2
    with pytest.raises(TypeError, match="'particles'.* must hold Particle.dtype"):
        kernels.fall(np.ones(2, [("mass", "f8")]))

    found = kernels.find(np.full(2, 3, [("mass", "i2")]))
    assert (found.count, found.all.dtype, found.none.shape) == (2, Particle.dtype, (0, 0))
    assert found.all["mass"].tolist() == [3, 3] and found.all["alive"].all()
    assert kernels.find([]).count == 0


def test_only_the_written_arrays_of_a_struct_must_be_writable() -> None:
    out = np.zeros(4, np.int32)
    kernels.work({"in": [1, 2], "out": out[::2]})
    assert out.tolist() == [8, 0, 9, 0]
    kernels.work(kernels.Job(1, in_=[1], out=out))
    assert out[0] == 2
    with pytest.raises(TypeError, match="'job.out'.* is written"):
        kernels.work({"out": [0]})


def test_a_matrix_means_what_it_does_to_numpy() -> None:
    matrices = np.arange(18.0).reshape(2, 3, 3)
    assert np.array_equal(kernels.apply(matrices[0], (1, 2, 4)), matrices[0] @ (1, 2, 4))
    assert np.array_equal(kernels.matrix(matrices[1]), matrices[1])
    assert np.array_equal(kernels.matrices(matrices), matrices)
    moved = bacon.translation((1, 2, 3)) @ bacon.rotation((0, 0, 1), np.pi / 2) @ bacon.scaling(2)
    assert np.allclose(moved @ (1, 0, 0, 1), (1, 4, 3, 1))
