"""The kernels in Numba, with their loops in the order that its vectoriser likes."""
# mypy: ignore-errors

import math

import numba
import numpy as np
from numba import float32 as f32
from numba import prange

parallel = numba.njit(parallel=True, fastmath=True, error_model="numpy", cache=True)
helper = numba.njit(fastmath=True, error_model="numpy", inline="always")


def prepare(name, arguments, out):
    def run():
        globals()[name](*arguments, out)
        return out
    return run


@parallel
def multiply(left, right, out):
    for row in prange(out.shape[0]):
        out[row] = 0
        for k in range(left.shape[1]):
            factor = left[row, k]
            for col in range(out.shape[1]):
                out[row, col] += factor * right[k, col]


@parallel
def min_plus(first, second, out):
    for row in prange(out.shape[0]):
        out[row] = 2 ** 31 - 1
        for k in range(first.shape[1]):
            step = first[row, k]
            for col in range(out.shape[1]):
                out[row, col] = min(out[row, col], np.int32(step + second[k, col]))


@parallel
def escape_times(size, limit, out):
    for row in prange(size):
        for col in range(size):
            real = f32(3) * f32(col) / f32(size) - f32(2)
            imaginary = f32(3) * f32(row) / f32(size) - f32(1.5)
            x, y, time = f32(0), f32(0), 0
            while time < limit and x * x + y * y <= f32(4):
                x, y = x * x - y * y + real, f32(2) * x * y + imaginary
                time += 1
            out[row, col] = time


@helper
def field(x, y, z):
    x -= f32(4) * np.floor(x / f32(4)) + f32(2)
    z -= f32(4) * np.floor(z / f32(4)) + f32(2)
    around = math.sqrt(x * x + z * z) - f32(1)
    ring = math.sqrt(around * around + y * y) - f32(0.25)
    a, b = max(abs(x) - f32(0.5), f32(0)), max(abs(y) - f32(0.5), f32(0))
    c = max(abs(z) - f32(0.5), f32(0))
    cube = math.sqrt(a * a + b * b + c * c) - f32(0.1)
    overlap = max(f32(0.3) - abs(ring - cube), f32(0))
    return min(y + f32(1), min(ring, cube) - overlap * overlap / f32(1.2))


@parallel
def march(size, out):
    for row in prange(size):
        for col in range(size):
            x, y = f32(col) / f32(size) - f32(0.5), f32(0.2) - f32(row) / f32(size)
            z = f32(1) / math.sqrt(x * x + y * y + f32(1))
            t = f32(0)
            for _ in range(128):
                clearance = field(f32(0.5) + t * x * z, f32(2.5) + t * y * z, t * z)
                if clearance < f32(1e-3) or t >= f32(60):
                    break
                t += clearance
            out[row, col] = min(t, f32(60))


@parallel
def convolve(image, weights, out):
    rows, cols = image.shape
    high, wide = weights.shape
    for row in prange(rows):
        totals = out[row]
        totals[:] = 0
        for i in range(high):
            source = image[min(max(row + i - high // 2, 0), rows - 1)]
            for j in range(wide):
                weight, shift = weights[i, j], j - wide // 2
                begin, end = max(0, -shift), min(cols, cols - shift)
                inner, shifted = totals[begin:end], source[begin + shift:end + shift]
                for col in range(end - begin):
                    inner[col] += weight * shifted[col]
                for col in range(begin):
                    totals[col] += weight * source[0]
                for col in range(end, cols):
                    totals[col] += weight * source[cols - 1]


@parallel
def accelerations(bodies, softening, out):
    xs, ys, zs = bodies[:, 0].copy(), bodies[:, 1].copy(), bodies[:, 2].copy()
    masses = bodies[:, 3].copy()
    for own in prange(len(xs)):
        total_x = total_y = total_z = f32(0)
        for i in range(len(xs)):
            x, y, z = xs[i] - xs[own], ys[i] - ys[own], zs[i] - zs[own]
            squared = x * x + y * y + z * z + f32(softening)
            pull = masses[i] / (squared * math.sqrt(squared))
            total_x += pull * x
            total_y += pull * y
            total_z += pull * z
        out[own, 0], out[own, 1], out[own, 2] = total_x, total_y, total_z


@parallel
def count_neighbours(points, radius, out):
    xs, ys, zs = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy()
    limit = f32(radius) * f32(radius)
    for own in prange(len(xs)):
        count = np.int32(-1)
        for i in range(len(xs)):
            x, y, z = xs[i] - xs[own], ys[i] - ys[own], zs[i] - zs[own]
            count = np.int32(count + (x * x + y * y + z * z < limit))
        out[own] = count


@helper
def cumulative_normal(x):
    k = f32(1) / (f32(1) + f32(0.2316419) * abs(x))
    series = k * (f32(0.31938153) + k * (f32(-0.356563782) + k * (
        f32(1.781477937) + k * (f32(-1.821255978) + k * f32(1.330274429)))))
    tail = f32(0.39894228) * math.exp(f32(-0.5) * x * x) * series
    return f32(1) - tail if x > 0 else tail


@parallel
def call_prices(spot, strike, years, rate, volatility, out):
    growth = f32(rate + 0.5 * volatility * volatility)
    for i in prange(len(out)):
        spread = f32(volatility) * math.sqrt(years[i])
        d = (math.log(spot[i] / strike[i]) + growth * years[i]) / spread
        out[i] = (spot[i] * cumulative_normal(d)
                  - strike[i] * math.exp(-f32(rate) * years[i]) * cumulative_normal(d - spread))


@parallel
def scaled_sum(a, x, y, out):
    for i in prange(len(out)):
        out[i] = f32(a) * x[i] + y[i]


@parallel
def transpose(matrix, out):
    for band in prange((out.shape[0] + 31) // 32):
        for first in range(0, out.shape[1], 32):
            for row in range(32 * band, min(32 * band + 32, out.shape[0])):
                for col in range(first, min(first + 32, out.shape[1])):
                    out[row, col] = matrix[col, row]


@parallel
def sum(values, out):
    total = 0.0
    for i in prange(len(values)):
        total += values[i]
    out[0] = total


@parallel
def histogram(values, out):
    parts = np.zeros((16, 256), np.int32)
    share = (len(values) + 15) // 16
    for part in prange(16):
        bins = parts[part]
        for value in values[part * share:(part + 1) * share]:
            bins[value] += 1
    out[:] = parts.sum(axis=0)
