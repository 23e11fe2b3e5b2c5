"""Compares a kernel's gradient with finite differences of the kernel itself."""

import copy
from typing import Any

import numpy as np


def numbers_in(value: Any) -> list[Any]:
    """The floats of a value, as arrays that share its memory, in a fixed order."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return [part for name in value.dtype.names for part in numbers_in(value[name])]
    if isinstance(value, np.ndarray):
        return [value] if value.dtype.kind == "f" else []
    return (
        [part for field in value.values() for part in numbers_in(field)]
        if isinstance(value, dict)
        else []
    )


def plain(value: Any) -> Any:
    """A copy, with dicts for structs and arrays for floats."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, (float, np.floating, tuple)):
        return np.array(value, dtype=np.float64)
    if isinstance(value, dict):
        return {name: plain(field) for name, field in value.items()}
    if hasattr(type(value), "__match_args__"):
        return {name: plain(getattr(value, name)) for name in value.__match_args__}
    return value


def as_argument(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: as_argument(field) for name, field in value.items()}
    if isinstance(value, np.ndarray):
        return value.copy() if value.ndim > 0 else float(value)
    return value


def inner(a: Any, b: Any) -> Any:
    return sum(
        np.sum(x.astype(np.float64) * y) for x, y in zip(numbers_in(a), numbers_in(b), strict=True)
    )


def random_like(value: Any, random: np.random.Generator) -> Any:
    made = copy.deepcopy(value)
    for part in numbers_in(made):
        part[...] = random.uniform(-1, 1, part.shape)
    return made


class Disagreement(AssertionError):
    pass


class Swamped(Disagreement):
    """The numbers are too large, or change too quickly, for differences to tell."""


def check(
    kernels: Any,
    name: str,
    step: float = 1e-6,
    tolerance: float = 1e-6,
    seed: int = 0,
    but_for: str = "",
    **given: Any,
) -> Any:
    """Checks each derivative along a random direction, and gives the gradient.

    A corner may lie within a step of the point, so only one of three steps need agree.
    """
    random = np.random.default_rng(seed)
    arguments = plain(given)
    kernel = getattr(kernels, name)
    result = plain(kernel(**as_argument(arguments)))
    is_scalar = isinstance(result, np.ndarray) and result.ndim == 0
    weights = np.array(1.0) if is_scalar else random_like(result, random)
    passed = as_argument(arguments if is_scalar else {"d_result": weights, **arguments})
    before = plain(passed)
    gradient = plain(getattr(kernels, name + "_gradient")(**passed))
    if not all(
        np.array_equal(a, b, equal_nan=True)
        for a, b in zip(numbers_in(before), numbers_in(plain(passed)))
    ):
        raise Disagreement(f"{name}_gradient changed an argument")
    for own, theirs in zip(numbers_in(gradient["result"]), numbers_in(result), strict=True):
        if not np.allclose(own, theirs, rtol=tolerance, atol=tolerance, equal_nan=True):
            raise Disagreement(f"{name}_gradient gives the result {own}, and not {theirs}")

    if not np.isfinite(inner(weights, result)):
        raise Swamped(f"{name} gives {result}")

    for parameter in sorted(gradient.keys() - {"result", but_for}):
        direction = random_like(arguments[parameter], random)

        def height(distance: float) -> Any:
            moved = copy.deepcopy(arguments[parameter])
            for part, way in zip(numbers_in(moved), numbers_in(direction)):
                part += distance * way
            return inner(weights, plain(kernel(**as_argument({**arguments, parameter: moved}))))

        claimed = inner(gradient[parameter], direction)
        found = [(height(h) - height(-h)) / (2 * h) for h in (step, step / 7, step * 5)]
        # The differences of a huge result are lost in its rounding.
        noise = 1e-15 * abs(inner(weights, result)) / step
        allowed = tolerance * max(1, abs(claimed))
        if noise <= 100 * allowed and any(abs(claimed - one) <= noise + allowed for one in found):
            continue
        is_swamped = noise > 100 * allowed or (abs(claimed) > 1e4 and np.ptp(found) > allowed)
        raise (Swamped if is_swamped else Disagreement)(
            f"{name} by {parameter}: the gradient gives {claimed}, and differences {found}"
        )
    return gradient
