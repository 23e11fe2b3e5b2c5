"""The kernels in Taichi, on NumPy's own memory."""
# mypy: ignore-errors

import taichi as ti
from taichi.math import clamp, length, normalize, vec2, vec3, vec4

ti.init(arch=ti.cpu)
Numbers = ti.types.ndarray()


def prepare(name, arguments, out):
    def run():
        globals()[name](*arguments, out)
        return out
    return run


@ti.kernel
def multiply(left: Numbers, right: Numbers, out: Numbers):
    for row, col in out:
        total = 0.0
        for k in range(left.shape[1]):
            total += left[row, k] * right[k, col]
        out[row, col] = total


@ti.kernel
def min_plus(first: Numbers, second: Numbers, out: Numbers):
    for row, col in out:
        best = 2 ** 31 - 1
        for k in range(first.shape[1]):
            best = min(best, first[row, k] + second[k, col])
        out[row, col] = best


@ti.kernel
def escape_times(size: int, limit: int, out: Numbers):
    for row, col in out:
        real, imaginary = 3.0 * col / size - 2, 3.0 * row / size - 1.5
        x, y, time = 0.0, 0.0, 0
        while time < limit and x * x + y * y <= 4:
            x, y = x * x - y * y + real, 2 * x * y + imaginary
            time += 1
        out[row, col] = time


@ti.func
def field(p):
    q = vec3(p.x - 4 * ti.floor(p.x / 4) - 2, p.y, p.z - 4 * ti.floor(p.z / 4) - 2)
    ring = length(vec2(length(q.xz) - 1, q.y)) - 0.25
    cube = length(max(abs(q) - 0.5, 0.0)) - 0.1
    overlap = max(0.3 - abs(ring - cube), 0.0)
    return min(p.y + 1, min(ring, cube) - overlap * overlap / 1.2)


@ti.kernel
def march(size: int, out: Numbers):
    for row, col in out:
        direction = normalize(vec3(col / size - 0.5, 0.2 - row / size, 1))
        t = 0.0
        for _ in range(128):
            clearance = field(vec3(0.5, 2.5, 0) + t * direction)
            if clearance < 1e-3 or t >= 60:
                break
            t += clearance
        out[row, col] = min(t, 60.0)


@ti.kernel
def convolve(image: Numbers, weights: Numbers, out: Numbers):
    for row, col in out:
        total = 0.0
        for i in range(weights.shape[0]):
            for j in range(weights.shape[1]):
                total += weights[i, j] * image[
                    clamp(row + i - weights.shape[0] // 2, 0, image.shape[0] - 1),
                    clamp(col + j - weights.shape[1] // 2, 0, image.shape[1] - 1)]
        out[row, col] = total


@ti.kernel
def accelerations(bodies: ti.types.ndarray(vec4, 1), softening: float,
                  out: ti.types.ndarray(vec3, 1)):
    for own in out:
        total = vec3(0)
        for i in range(bodies.shape[0]):
            offset = bodies[i].xyz - bodies[own].xyz
            squared = offset.dot(offset) + softening
            total += bodies[i].w / (squared * ti.sqrt(squared)) * offset
        out[own] = total


@ti.kernel
def count_neighbours(points: ti.types.ndarray(vec3, 1), radius: float, out: Numbers):
    for own in out:
        count = -1
        for i in range(points.shape[0]):
            count += ti.select((points[i] - points[own]).norm_sqr() < radius * radius, 1, 0)
        out[own] = count


@ti.func
def cumulative_normal(x):
    k = 1 / (1 + 0.2316419 * abs(x))
    series = k * (0.31938153 + k * (-0.356563782 + k * (
        1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.39894228 * ti.exp(-0.5 * x * x) * series
    return ti.select(x > 0, 1 - tail, tail)


@ti.kernel
def call_prices(spot: Numbers, strike: Numbers, years: Numbers, rate: float, volatility: float,
                out: Numbers):
    for i in out:
        spread = volatility * ti.sqrt(years[i])
        d = (ti.log(spot[i] / strike[i]) + (rate + 0.5 * volatility ** 2) * years[i]) / spread
        out[i] = (spot[i] * cumulative_normal(d)
                  - strike[i] * ti.exp(-rate * years[i]) * cumulative_normal(d - spread))


@ti.kernel
def scaled_sum(a: float, x: Numbers, y: Numbers, out: Numbers):
    for i in out:
        out[i] = a * x[i] + y[i]


@ti.kernel
def transpose(matrix: Numbers, out: Numbers):
    for row, col in out:
        out[row, col] = matrix[col, row]


@ti.kernel
def sum(values: Numbers, out: Numbers):
    total = ti.f64(0.0)
    for i in values:
        total += values[i]
    out[0] = ti.f32(total)


@ti.kernel
def histogram(values: Numbers, out: Numbers):
    for i in out:
        out[i] = 0
    for i in values:
        out[ti.i32(values[i])] += 1
