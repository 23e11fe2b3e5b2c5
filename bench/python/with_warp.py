"""The kernels in Warp, on NumPy's own memory."""
# mypy: ignore-errors

import numpy as np
import warp as wp

wp.set_module_options({"enable_backward": False, "fast_math": True})
Floats, Ints = wp.array(dtype=float), wp.array(dtype=int)
Floats2D, Ints2D = wp.array2d(dtype=float), wp.array2d(dtype=int)
Vectors = wp.array(dtype=wp.vec3)


def prepare(name, arguments, out):
    kernel = globals()[name + "_kernel"]
    inputs = [wp.array(value, dtype=parameter.type.dtype, device="cpu", copy=False)
              if isinstance(value, np.ndarray) else value
              for value, parameter in zip([*arguments, out], kernel.adj.args)]
    gathers = name in ("sum", "histogram")

    def run():
        if gathers:
            out[:] = 0
        wp.launch(kernel, inputs[0 if gathers else -1].shape, inputs, device="cpu")
        return out
    return run


@wp.kernel
def multiply_kernel(left: Floats2D, right: Floats2D, out: Floats2D):
    row, col = wp.tid()
    total = float(0)
    for k in range(left.shape[1]):
        total += left[row, k] * right[k, col]
    out[row, col] = total


@wp.kernel
def min_plus_kernel(first: Ints2D, second: Ints2D, out: Ints2D):
    row, col = wp.tid()
    best = int(2147483647)
    for k in range(first.shape[1]):
        best = wp.min(best, first[row, k] + second[k, col])
    out[row, col] = best


@wp.kernel
def escape_times_kernel(size: int, limit: int, out: Ints2D):
    row, col = wp.tid()
    real = 3.0 * float(col) / float(size) - 2.0
    imaginary = 3.0 * float(row) / float(size) - 1.5
    x = float(0)
    y = float(0)
    time = int(0)
    while time < limit and x * x + y * y <= 4.0:
        next_x = x * x - y * y + real
        y = 2.0 * x * y + imaginary
        x = next_x
        time += 1
    out[row, col] = time


@wp.func
def field(p: wp.vec3):
    q = wp.vec3(p.x - 4.0 * wp.floor(p.x / 4.0) - 2.0, p.y, p.z - 4.0 * wp.floor(p.z / 4.0) - 2.0)
    ring = wp.length(wp.vec2(wp.length(wp.vec2(q.x, q.z)) - 1.0, q.y)) - 0.25
    cube = wp.length(wp.max(wp.abs(q) - wp.vec3(0.5), wp.vec3(0.0))) - 0.1
    overlap = wp.max(0.3 - wp.abs(ring - cube), 0.0)
    return wp.min(p.y + 1.0, wp.min(ring, cube) - overlap * overlap / 1.2)


@wp.kernel
def march_kernel(size: int, out: Floats2D):
    row, col = wp.tid()
    direction = wp.normalize(
        wp.vec3(float(col) / float(size) - 0.5, 0.2 - float(row) / float(size), 1.0))
    t = float(0)
    for _ in range(128):
        clearance = field(wp.vec3(0.5, 2.5, 0.0) + t * direction)
        if clearance < 1e-3 or t >= 60.0:
            break
        t += clearance
    out[row, col] = wp.min(t, 60.0)


@wp.kernel
def convolve_kernel(image: Floats2D, weights: Floats2D, out: Floats2D):
    row, col = wp.tid()
    total = float(0)
    for i in range(weights.shape[0]):
        for j in range(weights.shape[1]):
            total += weights[i, j] * image[
                wp.clamp(row + i - weights.shape[0] // 2, 0, image.shape[0] - 1),
                wp.clamp(col + j - weights.shape[1] // 2, 0, image.shape[1] - 1)]
    out[row, col] = total


@wp.kernel
def accelerations_kernel(bodies: wp.array(dtype=wp.vec4), softening: float, out: Vectors):
    own = wp.tid()
    total = wp.vec3(0.0)
    for i in range(bodies.shape[0]):
        apart = bodies[i] - bodies[own]
        offset = wp.vec3(apart.x, apart.y, apart.z)
        squared = wp.dot(offset, offset) + softening
        total += bodies[i].w / (squared * wp.sqrt(squared)) * offset
    out[own] = total


@wp.kernel
def count_neighbours_kernel(points: Vectors, radius: float, out: Ints):
    own = wp.tid()
    count = int(-1)
    for i in range(points.shape[0]):
        if wp.length_sq(points[i] - points[own]) < radius * radius:
            count += 1
    out[own] = count


@wp.func
def cumulative_normal(x: float):
    k = 1.0 / (1.0 + 0.2316419 * wp.abs(x))
    series = k * (0.31938153 + k * (-0.356563782 + k * (
        1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.39894228 * wp.exp(-0.5 * x * x) * series
    return wp.where(x > 0.0, 1.0 - tail, tail)


@wp.kernel
def call_prices_kernel(spot: Floats, strike: Floats, years: Floats, rate: float,
                       volatility: float, out: Floats):
    i = wp.tid()
    spread = volatility * wp.sqrt(years[i])
    d = (wp.log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread
    out[i] = (spot[i] * cumulative_normal(d)
              - strike[i] * wp.exp(-rate * years[i]) * cumulative_normal(d - spread))


@wp.kernel
def scaled_sum_kernel(a: float, x: Floats, y: Floats, out: Floats):
    i = wp.tid()
    out[i] = a * x[i] + y[i]


@wp.kernel
def transpose_kernel(matrix: Floats2D, out: Floats2D):
    row, col = wp.tid()
    out[row, col] = matrix[col, row]


@wp.kernel
def sum_kernel(values: Floats, out: Floats):
    wp.atomic_add(out, 0, values[wp.tid()])


@wp.kernel
def histogram_kernel(values: wp.array(dtype=wp.uint8), out: Ints):
    wp.atomic_add(out, int(values[wp.tid()]), 1)
