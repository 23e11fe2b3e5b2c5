"""Every floating built-in, in both modes, against differences."""

from typing import Any

import bacon
import numpy as np
import pytest

# Each is tried where x is 0.3, 0.8 and -0.45, and y is 1.7.
OF_ONE = """acos asin atan atanh asinh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs
    floor lgamma log1p logb rint round sin sinh sinpi tan tanh tanpi tgamma trunc acospi asinpi
    atanpi degrees radians sign abs fract length normalize native_recip""".split()
OF_POSITIVE = "acosh log log10 log2 sqrt rsqrt lgamma tgamma".split()
OF_TWO = """atan2 copysign fdim fmax fmin fmod hypot remainder atan2pi maxmag minmag step min max
    distance dot""".split()
CALLS = [
    *(f"{name}(x)" for name in OF_ONE),
    *(f"{name}(y + x)" for name in OF_POSITIVE),
    *(f"{name}({pair})" for name in OF_TWO for pair in ("x, y", "y, x")),
    "pow(y, x)",
    "pow(x, 3)",
    "pow(x, 0)",
    "powr(y, x)",
    "pown(x, -3)",
    "rootn(x, 3)",
    "ldexp(x, 3)",
    "nextafter(x, y)",
    "fma(x, y, x)",
    "mad(x, y, y)",
    "mix(x, y, x)",
    "clamp(x, 0.0, y / 3)",
    "smoothstep(x, y, 1.0)",
    "lgamma(x - 7)",
    "lgamma(30 * y)",
    "modf(y, &whole) + whole",
    "sincos(x, &whole) * whole",
    "frexp(y, &count)",
    "remquo(y, x, &count)",
    "lgamma_r(x, &count)",
    "select(x, y, x > 0)",
    "dot(cross(double3(x, y, 1), double3(y, 2, x)), double3(1, 2, 3))",
    "normalize(double3(x, y, 1)).y",
    "(double8(x, y, x, y, 1, 2, 3, 4) * y).s2",
]
CASES = "\n".join(f"case {number}: return {call};" for number, call in enumerate(CALLS))
SOURCE = f"""
double called(int which, double x, double y) {{
    double whole;
    int count;
    switch (which) {{ {CASES} }}
    return NAN;
}}
kernel double backward(int which, double2 at) {{ return called(which, at.x, at.y); }}
@gradient backward(at);
kernel double2 forward(int which, double2 at) {{
    return gradient([&](double2 p) {{ return called(which, p.x, p.y); }}, at);
}}"""


@pytest.fixture(scope="module")
def kernels() -> Any:
    return bacon.compile(SOURCE)


@pytest.mark.parametrize("call", CALLS)
def test_agrees_with_differences(kernels: Any, call: str) -> None:
    which = CALLS.index(call)
    for at in np.array([(0.3, 1.7), (0.8, 1.7), (-0.45, 1.7)]):
        measured = [
            (kernels.backward(which, at + step) - kernels.backward(which, at - step)) / 2e-6
            for step in 1e-6 * np.eye(2)
        ]
        assert kernels.forward(which, at) == pytest.approx(measured, rel=1e-7, abs=1e-7)
        assert kernels.backward_gradient(which, at).at == pytest.approx(
            measured, rel=1e-7, abs=1e-7
        )


# Each is at x = 0, where some slope is infinite. In these, a slope of zero meets it.
LIMITS = ["cos(sqrt(x))", "sqrt(x) * sqrt(x)", "exp(log(x))", "atan(y / x)", "1 / (1 / x + y)",
          "cos(exp(sqrt(x)) - 1)", "pow(cbrt(x), 3)", "cos(roots(x, y))", "cbrt(x * x * x)",
          "rootn(x * x * x, 3)", "acos(cos(x))", "sin(sqrt(x)) * sqrt(x)", "exp(sqrt(x)) - sqrt(x)",
          "atan(tanpi(x + 0.5))", "1 / tgamma(x)", "hypot(x, y - 2) * cos(atan2(y - 2, x))",
          "pow(length(double2(sqrt(x), 0)), 2)", "cos((double8(y) * sqrt(double8(x))).s5)",
          "handed_on(x, y)", "kept(x, y)", "smoothstep(0.0, y, sqrt(x))",
          "cos(fmax(0.0, sqrt(x)))", "cos(min(0.0, -sqrt(x)))"]
# And in these the result does not use it, or an exponential has overflowed.
SLOPES = {
    "select(x, 1 / sqrt(x), x > 0)": 1,
    "x + max(cos(sqrt(x)), y)": 1,
    "x + stop_gradient(y - 2) * sqrt(x)": 1,
    "1 / (1 + exp((x + 2000) / (x + y)))": 0,
    "1 / (1 + exp((x + 2000) / (x + y)) / (x + 1))": 0,
    "exp(-INFINITY / (x + y))": 0,
    "sqrt(x)": np.inf,
    "x + x * sqrt(x)": 1,
    "x + sqrt(max(x - y, 0.0))": 1,
    "x + sqrt(y - 2)": 1,
    "x + dropped(x, y)": 1,
}
# It gives NaN for these.
LOST_IN_FORWARD_MODE = ["x + stop_gradient(y - 2) * sqrt(x)", "sqrt(x)", "x + x * sqrt(x)"]
AT_POLES = [*LIMITS, *SLOPES]
POLE_CASES = "\n".join(f"case {number}: return {call};" for number, call in enumerate(AT_POLES))


@pytest.fixture(scope="module")
def poles() -> Any:
    roots = """double roots(double x, double n) {
        double sum = 0;
        for (int i = 0; i < n; ++i) sum += sqrt(x * (i + 1));
        return sum;
    }
    double handed_on(double x, double n) {
        for (int i = 0; i < n; ++i) x = i == 0 ? sqrt(x) : i == 1 ? x * x : cbrt(x * x * x);
        return x;
    }
    double kept(double x, double n) {
        double row[4] = {x, x};
        row[int(n)] = row[int(n) - 1] * x * x;
        return cbrt(row[int(n)]);
    }
    double dropped(double x, double n) {
        for (int i = 0; i < n; ++i) x = i == 0 ? cos(sqrt(x)) : 0;
        return sqrt(x);
    }
    kernel double root(double at) { return gradient([](double x) { return sqrt(x); }, at); }"""
    return bacon.compile(roots + SOURCE.replace(CASES, POLE_CASES))


@pytest.mark.parametrize("call", LIMITS)
def test_zero_times_an_infinite_slope_is_not_taken_for_zero(poles: Any, call: str) -> None:
    which = AT_POLES.index(call)
    assert np.isnan(poles.backward_gradient(which, (0, 2)).at[0])
    assert np.isnan(poles.forward(which, (0, 2))[0])


@pytest.mark.parametrize("call", SLOPES)
def test_an_infinite_slope_that_does_not_count(poles: Any, call: str) -> None:
    which = AT_POLES.index(call)
    assert poles.backward_gradient(which, (0, 2)).at[0] == SLOPES[call]
    if call not in LOST_IN_FORWARD_MODE:
        assert poles.forward(which, (0, 2))[0] == SLOPES[call]


def test_a_pole_that_nothing_follows_is_infinite(poles: Any) -> None:
    assert poles.root(0) == np.inf
