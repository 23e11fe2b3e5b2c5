"""Prints the coefficients in <bacon/detail/microfacets.bch>, and the errors of their fits.

The furnace in shading.cc is their test.
"""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]


def width_of(roughness: Numbers) -> Numbers:
    return np.maximum(roughness**2, 1e-4)


def measure(cosine: float, width: float) -> tuple[float, float]:
    """What one bounce off GGX facets loses, and what it keeps of Schlick's fifth power."""
    steps = (np.arange(96) + 0.5) / 96
    angle, root = np.meshgrid(np.pi * steps, steps)
    sine = np.sqrt(1 - cosine**2)
    eye = np.array([width * sine, 0, cosine]) / np.hypot(width * sine, cosine)
    height = root**2 * (1 + eye[2]) - eye[2]
    radius = np.sqrt(1 - height**2)
    facet = np.stack([width * (radius * np.cos(angle) + eye[0]), width * radius * np.sin(angle),
                      height + eye[2]])
    facet /= np.linalg.norm(facet, axis=0)
    facing = sine * facet[0] + cosine * facet[2]
    out = np.maximum(2 * facing * facet[2] - cosine, 0)
    seen, lit = (np.sqrt(width**2 + (1 - width**2) * c**2) for c in (cosine, out))
    kept = 2 * root * out * (cosine + seen) / (out * seen + cosine * lit)
    return 1 - kept.mean(), (kept * (1 - facing)**5).mean()


def loss_terms(cosine: Numbers, roughness: Numbers) -> Numbers:
    width = width_of(roughness)
    slant = width / (width + cosine)
    return np.stack([slant**(i + 1) * width**j for j in range(4) for i in range(4)], axis=-1)


def sheen_terms(cosine: Numbers, roughness: Numbers) -> Numbers:
    slant = width_of(roughness) / (width_of(roughness) + cosine)
    return np.stack([(1 - cosine)**5 * slant**i * roughness**j
                     for j in range(4) for i in range(4)], axis=-1)


def fit(name: str, terms: Numbers, values: Numbers, importance: Numbers) -> Numbers:
    """Least squares, weighted again and again toward the worst errors."""
    weights = importance
    for _ in range(30):
        factors: Numbers = np.linalg.lstsq(terms * weights[:, None], values * weights, None)[0]
        errors = np.abs(terms @ factors - values) * importance
        weights = weights * np.sqrt(errors / errors.max() + 0.3)
        weights /= weights.max()
    print(f"{name}, within {errors.max():.4f}:")
    for row in factors.reshape(-1, 4):
        print("    {" + ", ".join(f"{factor:.5f}f" for factor in row) + "},")
    return factors


def main() -> None:
    cosine, roughness = (axis.ravel() for axis in
                         np.meshgrid(np.linspace(0.1, 1, 28)**2, np.linspace(0, 1, 26)))
    loss, sheen = np.array([measure(c, w) for c, w in zip(cosine, width_of(roughness))]).T
    importance = np.minimum(1, 10 * cosine + 0.1)
    loss_factors = fit("loss", loss_terms(cosine, roughness), loss, importance)
    sheen_factors = fit("sheen", sheen_terms(cosine, roughness), sheen, importance)

    # The means are those of the fits, so that their errors cancel.
    cosine, roughness = np.meshgrid((np.arange(2000) + 0.5) / 2000, np.linspace(0.02, 1, 50))
    losses = (2 * cosine * np.maximum(loss_terms(cosine, roughness) @ loss_factors, 0)).mean(1)
    sheens = (2 * cosine * np.maximum(sheen_terms(cosine, roughness) @ sheen_factors, 0)).mean(1)
    powers = roughness[:, :1]**np.arange(4)
    widths = width_of(roughness[:, :1])
    fit("mean loss", np.hstack([powers * widths, powers * widths**3]), losses, 1 / (losses + 0.05))
    fit("mean sheen", powers, sheens, np.ones(len(sheens)))


if __name__ == "__main__":
    main()
