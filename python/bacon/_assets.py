"""Meshes, scenes, textures and skies, with the methods that they have in C++."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._codecs import Asset, codec_of
from ._types import Array, Place, Raw, Type, described

Path = str | os.PathLike[str]
Made = TypeVar("Made", bound=Asset)

CODECS = {name: codec_of(Type.from_native(type)) for name, type in _native.library_types.items()}
Material = cast(Any, CODECS["Material"]).python_class


def raw(function: str, parameter: str, type_name: str, value: object) -> Raw:
    return CODECS[type_name].encode(value, Place(function, parameter, type_name))


def array(type_name: str, value: Raw) -> Array:
    return cast(Array, CODECS[type_name].decode(value))


def require_linear(function: str, parameter: str, pixels: object) -> None:
    if np.asarray(pixels).dtype in (np.uint8, np.uint16):
        raise TypeError(f"{function}(): '{parameter}' takes floats in linear light, not a "
                        f"picture's whole numbers; {function}.load reads those from a file")


def wrapped(kind: type[Made], native: object) -> Made:
    made = kind.__new__(kind)
    made._native = native
    return made


def unwrapped(parameter: str, kind: type[Asset], value: object) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"add(): '{parameter}' takes a bacon.{kind.__name__}, not "
                        f"{described(value)}")
    return value._native


class Mesh(Asset):
    """Indexed triangles, which never change. Both arrays have the shape (n, 3), and are copied."""

    __module__ = "bacon"
    _native: _native.Mesh

    def __init__(self, vertices: ArrayLike = (), faces: ArrayLike = ()) -> None:
        self._native = _native.Mesh(raw("Mesh", "vertices", "Array<float3>", vertices),
                                    raw("Mesh", "faces", "Array<int3>", faces))

    @staticmethod
    def load(path: Path) -> Mesh:
        """From an OBJ, PLY or STL file."""
        return wrapped(Mesh, _native.Mesh.load(os.fsencode(path)))

    def save(self, path: Path) -> None:
        self._native.save(os.fsencode(path))

    def vertices(self) -> Array:
        return array("Array<float3>", self._native.vertices())

    def faces(self) -> Array:
        return array("Array<int3>", self._native.faces())

    def material_names(self) -> list[str]:
        return self._native.material_names()

    def with_vertices(self, moved: ArrayLike) -> Mesh:
        """Keeps the shape of the tree, which is much quicker than building one."""
        return wrapped(Mesh, self._native.with_vertices(
            raw("with_vertices", "moved", "Array<float3>", moved)))

    def with_normals(self, normals: ArrayLike, corners: ArrayLike | None = None) -> Mesh:
        """One for each vertex, unless `corners` gives each face three indices of its own."""
        return wrapped(Mesh, self._native.with_normals(
            raw("with_normals", "normals", "Array<float3>", normals),
            None if corners is None else raw("with_normals", "corners", "Array<int3>", corners)))

    def with_uvs(self, uvs: ArrayLike, corners: ArrayLike | None = None) -> Mesh:
        return wrapped(Mesh, self._native.with_uvs(
            raw("with_uvs", "uvs", "Array<float2>", uvs),
            None if corners is None else raw("with_uvs", "corners", "Array<int3>", corners)))

    def with_materials(self, indices: ArrayLike, names: Sequence[str] = ()) -> Mesh:
        """For each face, an index into `names` or -1."""
        return wrapped(Mesh, self._native.with_materials(
            raw("with_materials", "indices", "Array<int>", indices), list(names)))


class Texture(Asset):
    """A copy of pixels in linear light, of the shape (rows, cols, 3) or (rows, cols, 4)."""

    __module__ = "bacon"
    _native: _native.Texture

    def __init__(self, pixels: ArrayLike | None = None) -> None:
        require_linear("Texture", "pixels", pixels)
        if pixels is None:
            self._native = _native.Texture()
        elif np.shape(pixels)[-1:] == (4,):
            self._native = _native.Texture(raw("Texture", "pixels", "Array2D<float4>", pixels))
        else:
            opaque = raw("Texture", "pixels", "Array2D<float3>", pixels).copy()
            opaque[..., 3] = 1
            self._native = _native.Texture(opaque)

    @staticmethod
    def load(path: Path) -> Texture:
        """From any picture file. One of whole numbers, such as a PNG, is taken for sRGB."""
        return wrapped(Texture, _native.Texture.load(os.fsencode(path)))

    def rows(self) -> int:
        return self._native.rows()

    def cols(self) -> int:
        return self._native.cols()


class Environment(Asset):
    """A sky: one colour, or a copy of a panorama of the shape (rows, cols, 3)."""

    __module__ = "bacon"
    _native: _native.Environment

    def __init__(self, radiance: ArrayLike | None = None) -> None:
        require_linear("Environment", "radiance", radiance)
        type_name = "float3" if np.ndim(cast(Any, radiance)) == 1 else "Array2D<float3>"
        given = () if radiance is None else (raw("Environment", "radiance", type_name, radiance),)
        self._native = _native.Environment(*given)

    @staticmethod
    def load(path: Path) -> Environment:
        return wrapped(Environment, _native.Environment.load(os.fsencode(path)))


class Scene(Asset):
    """Placed copies of meshes, with their materials and textures."""

    __module__ = "bacon"
    _native: _native.Scene

    def __init__(self) -> None:
        self._native = _native.Scene()

    def __copy__(self) -> Scene:
        return wrapped(Scene, _native.Scene(self._native))

    @staticmethod
    def load(path: Path) -> Scene:
        """From a glTF file, an OBJ file with its MTL files, or any other file of a mesh."""
        return wrapped(Scene, _native.Scene.load(os.fsencode(path)))

    def add(self, mesh: Mesh, transform: ArrayLike | None = None, material: object = None,
            color: Texture | Sequence[Texture] | None = None) -> int:
        """Gives the number that a kernel sees as `hit.instance`.

        `material` and `color` may be lists, with one for each of the mesh's `material_names()`.
        """
        shape = unwrapped("mesh", Mesh, mesh)
        placed = raw("add", "transform", "mat4", np.eye(4) if transform is None else transform)
        if isinstance(material, list):
            return self._native.add_with_each(
                shape, placed, [raw("add", "material", "Material", one) for one in material],
                [unwrapped("color", Texture, one) for one in cast(Any, color or ())])
        return self._native.add(
            shape, placed, raw("add", "material", "Material", {} if material is None else material),
            None if color is None else unwrapped("color", Texture, color))

    def move(self, instance: int, transform: ArrayLike) -> None:
        """Replaces a copy's transform."""
        self._native.move(instance, raw("move", "transform", "mat4", transform))

    def size(self) -> int:
        return self._native.size()

    def camera(self) -> Any:
        """The file's first, or else one that shows everything."""
        return CODECS["Camera"].decode(self._native.camera())


def translation(offset: ArrayLike) -> Array:
    """A 4 x 4 matrix. Those of `scaling` and `rotation` combine with it by `@`."""
    return array("mat4", _native.translation(raw("translation", "offset", "float3", offset)))


def scaling(factors: ArrayLike) -> Array:
    """By one factor, or by one for each axis."""
    each = np.full(3, factors) if np.ndim(factors) == 0 else factors
    return array("mat4", _native.scaling(raw("scaling", "factors", "float3", each)))


def rotation(axis: ArrayLike, radians: float) -> Array:
    """Anticlockwise, seen from the tip of `axis`."""
    return array("mat4", _native.rotation(raw("rotation", "axis", "float3", axis), radians))
