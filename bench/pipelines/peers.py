"""The pipelines in Halide. They clamp only their input, which is the faster way there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import halide as hl  # type: ignore[import]

Func = Any
x, y, c = hl.Var("x"), hl.Var("y"), hl.Var("c")
f32, u8, u16, i16 = hl.f32, hl.u8, hl.u16, hl.i16


@dataclass
class Stages:
    """Those that a schedule may store, by their names."""
    named: dict[str, Func] = field(default_factory=dict)

    def add(self, name: str, value: Any, *more: Any) -> Func:
        stage = self.named[name] = hl.Func(name)
        stage[(x, y, *more)] = value
        return stage


def blur_shorts(s: Stages, a: Func) -> Func:
    across = s.add("across", u16((hl.u32(a[x - 1, y]) + a[x, y] + a[x + 1, y]) / 3))
    return s.add("out", u16((hl.u32(across[x, y - 1]) + across[x, y] + across[x, y + 1]) / 3))


def blur_floats(s: Stages, a: Func) -> Func:
    across = s.add("across", (a[x - 1, y] + a[x, y] + a[x + 1, y]) * f32(1 / 3))
    return s.add("out", (across[x, y - 1] + across[x, y] + across[x, y + 1]) * f32(1 / 3))


def grey_of(s: Stages, rgb: Func) -> Func:
    return s.add("grey", f32(0.299) * rgb[x, y, 0] + f32(0.587) * rgb[x, y, 1] +
                 f32(0.114) * rgb[x, y, 2])


def bell(weights: list[float], at: Callable[[int], Any]) -> Any:
    total = f32(weights[0]) * at(0)
    for i, weight in enumerate(weights[1:], 1):
        total += f32(weight) * (at(-i) + at(i))
    return total


def unsharp(s: Stages, rgb: Func) -> Func:
    weights = [0.266, 0.213, 0.109, 0.036]
    grey = grey_of(s, rgb)
    down = s.add("down", bell(weights, lambda i: grey[x, y + i]))
    across = bell(weights, lambda i: down[x + i, y])
    gain = s.add("gain", (2 * grey[x, y] - across) / grey[x, y])
    return s.add("out", gain[x, y] * rgb[x, y, c], c)


def sobel(a: Callable[[int, int], Any]) -> tuple[Any, Any]:
    def slope(at: Callable[[int, int], Any]) -> Any:
        return at(1, -1) - at(-1, -1) + 2 * (at(1, 0) - at(-1, 0)) + at(1, 1) - at(-1, 1)

    return slope(a), slope(lambda i, j: a(j, i))


def window(radius: int) -> list[tuple[int, int]]:
    return [(i, j) for j in range(-radius, radius + 1) for i in range(-radius, radius + 1)]


def total_of(terms: list[Any]) -> Any:
    return sum(terms[1:], terms[0])


def harris(s: Stages, rgb: Func) -> Func:
    grey = grey_of(s, rgb)
    slopes = s.add("slopes", tuple(slope * f32(1 / 12)
                                   for slope in sobel(lambda i, j: grey[x + i, y + j])))
    across, down = slopes[x, y][0], slopes[x, y][1]
    products = s.add("products", (across * across, down * down, across * down))
    xx, yy, xy = (total_of([products[x + i, y + j][k] for i, j in window(1)]) for k in range(3))
    return s.add("out", xx * yy - xy * xy - f32(0.04) * (xx + yy) * (xx + yy))


def chain(radius: int) -> Callable[[Stages, Func], Func]:
    def define(s: Stages, a: Func) -> Func:
        places = window(radius)
        weights = len(places) * (len(places) + 1) / 2
        for link in range(8):
            terms = [f32(n / weights) * a[x + i, y + j] for n, (i, j) in enumerate(places, 1)]
            a = s.add(f"link{link}" if link < 7 else "out", total_of(terms))
        return a

    return define


def pyramid(s: Stages, fine: Func, level: int = 0) -> Func:
    if level == 4:
        return fine

    def halved(at: Callable[[int], Any]) -> Any:
        return f32(0.125) * (at(-1) + at(2)) + f32(0.375) * (at(0) + at(1))

    def doubled(name: str, a: Func) -> Any:
        wide = s.add(name, f32(0.75) * a[x / 2, y] + f32(0.25) * a[x / 2 - 1 + 2 * (x % 2), y])
        return f32(0.75) * wide[x, y / 2] + f32(0.25) * wide[x, y / 2 - 1 + 2 * (y % 2)]

    short = s.add(f"short{level}", halved(lambda i: fine[x, 2 * y + i]))
    coarse = s.add(f"coarse{level}", halved(lambda i: short[2 * x + i, y]))
    rest = pyramid(s, coarse, level + 1)
    detail = fine[x, y] - doubled(f"wide{level}", coarse)
    return s.add(f"sum{level}" if level else "out",
                 detail + hl.clamp(detail, f32(-0.1), f32(0.1)) + doubled(f"wider{level}", rest))


def edges(s: Stages, a: Func) -> Func:
    def binomial(at: Callable[[int], Any]) -> Any:
        return at(-2) + 4 * at(-1) + 6 * at(0) + 4 * at(1) + at(2)

    across = s.add("across", binomial(lambda i: u16(a[x + i, y])))
    smoothed = s.add("smoothed", u8(binomial(lambda i: across[x, y + i]) >> 8))
    slopes = s.add("slopes", sobel(lambda i, j: i16(smoothed[x + i, y + j])))
    sizes = hl.abs(slopes[x, y][0]), hl.abs(slopes[x, y][1])
    steep = s.add("steep", i16(sizes[0] + sizes[1]))
    rival = hl.select(sizes[0] > sizes[1], hl.max(steep[x - 1, y], steep[x + 1, y]),
                      hl.max(steep[x, y - 1], steep[x, y + 1]))
    return s.add("out", hl.select((steep[x, y] >= rival) & (steep[x, y] > 40), u8(255), u8(0)))


def guided(s: Stages, a: Func) -> Func:
    def means(name: str, at: Callable[[int], tuple[Any, Any]]) -> list[Any]:
        sums = s.add(name, tuple(total_of([at(i)[k] for i in range(-2, 3)]) for k in range(2)))
        return [total_of([sums[x, y + i][k] for i in range(-2, 3)]) * f32(0.04) for k in range(2)]

    mean, mean_square = means("sums", lambda i: (a[x + i, y], a[x + i, y] * a[x + i, y]))
    variance = mean_square - mean * mean
    slope = variance / (variance + f32(0.01))
    lines = s.add("lines", (slope, mean * (1 - slope)))
    slope, offset = means("more_sums", lambda i: (lines[x + i, y][0], lines[x + i, y][1]))
    return s.add("out", slope * a[x, y] + offset)


def bloom(s: Stages, a: Func) -> Func:
    weights = [0.2042, 0.1802, 0.1238, 0.0663, 0.0276]
    small = s.add("small", f32(0.25) * total_of([
        hl.max(a[2 * x + i, 2 * y + j] - f32(0.6), 0) for j in range(2) for i in range(2)]))
    across = s.add("across", bell(weights, lambda i: small[x + i, y]))
    down = s.add("down", bell(weights, lambda i: across[x, y + i]))
    lit = a[x, y] + 2 * down[x / 2, y / 2]
    return s.add("out", hl.sqrt(lit / (1 + lit)))


PIPELINES: dict[str, Callable[[Stages, Func], Func]] = {
    "blur_shorts": blur_shorts, "blur_floats": blur_floats, "unsharp": unsharp, "harris": harris,
    "chain_3": chain(1), "chain_5": chain(2), "pyramid": pyramid, "edges": edges, "guided": guided,
    "bloom": bloom}
