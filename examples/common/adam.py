"""Kingma and Ba's optimiser, for the examples in Python."""

from typing import Any

import numpy as np


class Adam:
    """Moves each number by about `rate` against its gradient, in place."""

    def __init__(self, numbers: Any, rate: float) -> None:
        self.numbers, self.rate = numbers, rate
        self.mean, self.mean_square = np.zeros_like(numbers), np.zeros_like(numbers)
        self.steps = 0

    def step(self, gradient: Any) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.mean_square += 0.01 * (gradient ** 2 - self.mean_square)
        spread = np.sqrt(self.mean_square / (1 - 0.99 ** self.steps))
        # Numbers that hardly matter hardly move.
        spread += 0.01 * spread.mean()
        self.numbers -= self.rate * self.mean / (1 - 0.9 ** self.steps) / spread
