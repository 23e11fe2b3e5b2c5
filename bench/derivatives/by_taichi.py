"""As in by_jax.py. Taichi's rules allow no running total in a loop, so sums go to fields."""
# mypy: ignore-errors

import numpy as np
import taichi as ti

ti.init(arch=ti.cpu)


def field(values):
    made = ti.field(ti.f32, values.shape, needs_grad=True)
    made.from_numpy(np.ascontiguousarray(values, np.float32))
    return made


def zeros(*shape):
    return field(np.zeros(shape))


def prepared(calls, sums, result, weights, inputs):
    """`calls` has each kernel with its arguments, and `sums` the fields that they add to."""
    seed = field(np.asarray(weights))

    def run():
        for total in sums:
            total.fill(0)
        for total in sums + inputs:
            total.grad.fill(0)
        for kernel, *arguments in calls:
            kernel(*arguments)
        result.grad.copy_from(seed)
        for kernel, *arguments in reversed(calls):
            kernel.grad(*arguments)
        ti.sync()

    return run, lambda: [given.grad.to_numpy() for given in inputs]


def product(weights, a, b):
    a, b, c = field(a), field(b), zeros(*weights.shape)

    @ti.kernel
    def multiply():
        for row, col in c:
            for k in range(a.shape[1]):
                c[row, col] += a[row, k] * b[k, col]

    return prepared([(multiply,)], [c], c, weights, [a, b])


def convolution(weights, picture, filter):
    picture, filter, out = field(picture), field(filter), zeros(*weights.shape)

    @ti.kernel
    def convolve():
        for row, col in out:
            total = 0.0
            for y, x in ti.static(ti.ndrange(*filter.shape)):
                total += filter[y, x] * picture[row + y, col + x]
            out[row, col] = total

    return prepared([(convolve,)], [], out, weights, [picture, filter])


def softmax(scores, labels):
    rows, cols = scores.shape
    scores, totals, loss = field(scores), zeros(rows), zeros(1)
    most, chosen = ti.field(ti.f32, rows), ti.field(ti.i32, rows)
    chosen.from_numpy(labels)

    @ti.kernel
    def find_most():
        for row in most:
            best = scores[row, 0]
            for k in range(cols):
                best = ti.max(best, scores[row, k])
            most[row] = best

    @ti.kernel
    def add_up():
        for row in totals:
            for k in range(cols):
                totals[row] += ti.exp(scores[row, k] - most[row])
        for row in totals:
            loss[0] += most[row] + ti.log(totals[row]) - scores[row, chosen[row]]

    run, fetch = prepared([(add_up,)], [totals, loss], loss, [1], [scores])
    return lambda: (find_most(), run()), fetch


def energy(positions, masses):
    count = len(masses)
    positions, masses, own, total = field(positions), field(masses), zeros(count), zeros(1)

    @ti.kernel
    def add_up():
        for i in own:
            for j in range(count):
                gap = ti.Vector([positions[j, k] - positions[i, k] for k in range(3)])
                own[i] -= masses[j] * ti.rsqrt(gap.dot(gap) + 0.01)
        for i in own:
            total[0] += masses[i] * own[i]

    return prepared([(add_up,)], [own, total], total, [1], [positions])


def wave(start, stiffness, steps):
    rows, cols = start.shape
    start, stiffness, loss = field(start), field(stiffness), zeros(1)
    u = zeros(steps + 2, rows, cols)

    @ti.kernel
    def begin():
        for y, x in start:
            u[0, y, x] = start[y, x]
            u[1, y, x] = start[y, x]

    @ti.kernel
    def step(t: int):
        for y, x in ti.ndrange(rows, cols):
            if 0 < y < rows - 1 and 0 < x < cols - 1:
                bend = (u[t, y - 1, x] + u[t, y + 1, x] + u[t, y, x - 1] + u[t, y, x + 1]
                        - 4 * u[t, y, x])
                u[t + 1, y, x] = 2 * u[t, y, x] - u[t - 1, y, x] + stiffness[y, x] * bend
            else:
                u[t + 1, y, x] = u[t, y, x]

    @ti.kernel
    def end():
        for y, x in start:
            loss[0] += u[steps + 1, y, x] ** 2

    calls = [(begin,), *((step, t + 1) for t in range(steps)), (end,)]
    run, fetch = prepared(calls, [loss], loss, [1], [start, stiffness])
    return lambda: (u.grad.fill(0), run()), fetch
