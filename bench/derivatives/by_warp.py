"""As in by_jax.py. Warp replays no loop, so what follows one has a kernel of its own."""
# mypy: ignore-errors

import numpy as np
import warp as wp

wp.set_module_options({"fast_math": True})
wp.set_device("cpu")
Floats, Ints, Floats2D = wp.array(dtype=float), wp.array(dtype=int), wp.array2d(dtype=float)
Vectors = wp.array(dtype=wp.vec3)


def varying(values, dtype=float):
    return wp.array(np.ascontiguousarray(values, np.float32), dtype=dtype, requires_grad=True)


def zeros(*shape):
    return varying(np.zeros(shape))


def prepared(launches, result, weights, inputs):
    """`launches` has each kernel with its range and its arguments."""
    seed = wp.array(np.asarray(weights, np.float32))
    tapes = []

    def run():
        if tapes:
            tapes.pop().zero()
        result.zero_()
        with wp.Tape() as tape:
            for launch in launches:
                wp.launch(*launch)
        tape.backward(grads={result: wp.clone(seed)})
        tapes.append(tape)

    return run, lambda: [given.grad.numpy() for given in inputs]


@wp.kernel
def multiply(a: Floats2D, b: Floats2D, c: Floats2D):
    row, col = wp.tid()
    total = float(0)
    for k in range(a.shape[1]):
        total += a[row, k] * b[k, col]
    c[row, col] = total


def product(weights, a, b):
    a, b, c = varying(a), varying(b), zeros(*weights.shape)
    return prepared([(multiply, c.shape, [a, b, c])], c, weights, [a, b])


@wp.kernel
def convolve(picture: Floats2D, filter: Floats2D, out: Floats2D):
    row, col = wp.tid()
    total = float(0)
    for y in range(filter.shape[0]):
        for x in range(filter.shape[1]):
            total += filter[y, x] * picture[row + y, col + x]
    out[row, col] = total


def convolution(weights, picture, filter):
    picture, filter, out = varying(picture), varying(filter), zeros(*weights.shape)
    launch = (convolve, out.shape, [picture, filter, out])
    return prepared([launch], out, weights, [picture, filter])


@wp.kernel(enable_backward=False)
def find_most(scores: Floats2D, most: Floats):
    row = wp.tid()
    best = scores[row, 0]
    for k in range(scores.shape[1]):
        best = wp.max(best, scores[row, k])
    most[row] = best


@wp.kernel
def add_powers(scores: Floats2D, most: Floats, totals: Floats):
    row = wp.tid()
    total = float(0)
    for k in range(scores.shape[1]):
        total += wp.exp(scores[row, k] - most[row])
    totals[row] = total


@wp.kernel
def add_losses(scores: Floats2D, labels: Ints, most: Floats, totals: Floats, loss: Floats):
    row = wp.tid()
    wp.atomic_add(loss, 0, most[row] + wp.log(totals[row]) - scores[row, labels[row]])


def softmax(scores, labels):
    rows = len(labels)
    scores, most, totals, loss = varying(scores), wp.zeros(rows), zeros(rows), zeros(1)
    run, fetch = prepared([(add_powers, rows, [scores, most, totals]),
                           (add_losses, rows, [scores, wp.array(labels), most, totals, loss])],
                          loss, [1], [scores])
    return lambda: (wp.launch(find_most, rows, [scores, most]), run()), fetch


@wp.kernel
def add_energies(positions: Vectors, masses: Floats, total: Floats):
    i = wp.tid()
    own = float(0)
    for j in range(positions.shape[0]):
        gap = positions[j] - positions[i]
        own -= masses[j] / wp.sqrt(wp.dot(gap, gap) + 0.01)
    wp.atomic_add(total, 0, masses[i] * own)


def energy(positions, masses):
    positions, total = varying(positions, wp.vec3), zeros(1)
    launch = (add_energies, len(masses), [positions, wp.array(masses), total])
    return prepared([launch], total, [1], [positions])


@wp.kernel
def step(before: Floats2D, now: Floats2D, stiffness: Floats2D, next: Floats2D):
    y, x = wp.tid()
    if y > 0 and y < now.shape[0] - 1 and x > 0 and x < now.shape[1] - 1:
        bend = now[y - 1, x] + now[y + 1, x] + now[y, x - 1] + now[y, x + 1] - 4.0 * now[y, x]
        next[y, x] = 2.0 * now[y, x] - before[y, x] + stiffness[y, x] * bend
    else:
        next[y, x] = now[y, x]


@wp.kernel
def add_squares(now: Floats2D, loss: Floats):
    y, x = wp.tid()
    wp.atomic_add(loss, 0, now[y, x] * now[y, x])


def wave(start, stiffness, steps):
    start, stiffness, loss = varying(start), varying(stiffness), zeros(1)
    u = [start, start, *(zeros(*start.shape) for _ in range(steps))]
    launches = [(step, start.shape, [u[t], u[t + 1], stiffness, u[t + 2]]) for t in range(steps)]
    launches.append((add_squares, start.shape, [u[-1], loss]))
    return prepared(launches, loss, [1], [start, stiffness])
