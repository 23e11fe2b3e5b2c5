"""Each function gives a way to compute result and gradient, and one to fetch the gradient."""
# mypy: ignore-errors

import jax
import jax.numpy as jnp
import numpy as np


def prepared(function, weights, varying, *constants):
    def both(weights, varying, constants):
        result, pull = jax.vjp(lambda *inputs: function(*inputs, *constants), *varying)
        return result, pull(weights)

    given = jax.device_put((weights, varying, constants))
    compiled = jax.jit(both)
    return lambda: jax.block_until_ready(compiled(*given)), lambda: compiled(*given)[1]


def product(weights, a, b):
    return prepared(jnp.matmul, weights, (a, b))


def convolution(weights, picture, filter):
    # XLA's own convolution is slower than these shifted sums where there is one channel.
    def shifted_sums(picture, filter):
        rows, cols = weights.shape
        return sum(filter[y, x] * picture[y:y + rows, x:x + cols]
                   for y, x in np.ndindex(filter.shape))

    return prepared(shifted_sums, weights, (picture, filter))


def softmax(scores, labels):
    def loss(scores, labels):
        return (jax.nn.logsumexp(scores, 1) - scores[jnp.arange(len(labels)), labels]).sum()

    return prepared(loss, np.float32(1), (scores,), labels)


def energy(positions, masses):
    def total(positions, masses):
        squares = sum((axis[:, None] - axis) ** 2 for axis in positions.T)
        return -(masses[:, None] * masses * jax.lax.rsqrt(squares + 0.01)).sum()

    return prepared(total, np.float32(1), (positions,), masses)


def wave(start, stiffness, steps):
    def loss(start, stiffness):
        def step(state, _):
            before, now = state
            middle = now[1:-1, 1:-1]
            bend = now[:-2, 1:-1] + now[2:, 1:-1] + now[1:-1, :-2] + now[1:-1, 2:] - 4 * middle
            inside = 2 * middle - before[1:-1, 1:-1] + stiffness[1:-1, 1:-1] * bend
            return (now, now.at[1:-1, 1:-1].set(inside)), None

        return (jax.lax.scan(step, (start, start), length=steps)[0][1] ** 2).sum()

    return prepared(loss, np.float32(1), (start, stiffness))
