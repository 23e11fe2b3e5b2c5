"""Compiles Bacon's kernels, and calls them on NumPy arrays.

    kernels = bacon.load("Product.bc")
    c = kernels.multiply(a, right=b)
"""

from ._assets import Environment, Material, Mesh, Scene, Texture, rotation, scaling, translation
from ._compiler import compile, load
from ._containers import Bvh
from ._errors import Error
from ._kernels import Kernel, Kernels
from ._native import version as __version__

__all__ = ["Bvh", "Environment", "Error", "Kernel", "Kernels", "Material", "Mesh", "Scene",
           "Texture", "__version__", "compile", "load", "rotation", "scaling", "translation"]
