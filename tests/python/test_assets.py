"""Meshes, trees, scenes, textures and skies."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import bacon

kernels = bacon.compile("""
#include <bacon/scene.bch>
Ray down(float x) { return {{x, 0.25f, 4}, {0, 0, -1}}; }
kernel float depth(Mesh mesh) { return mesh.closest(down(0.25f)).t; }
kernel float2 uv(Mesh mesh) { return mesh.uv(mesh.closest(down(0.25f))); }
kernel float nearest(Bvh<Sphere> balls) { return balls.closest(down(0)).t; }
kernel Material material(Scene scene, float x) { return scene.material(scene.closest(down(x))); }
kernel float4 sample(Texture texture) { return texture.sample({0.5f, 0.5f}); }
kernel float3 sky(Environment sky) { return sky.radiance({0, 1, 0}); }
""")
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
TRIANGLE = bacon.Mesh(CORNERS, [[0, 1, 2]])


def test_meshes(tmp_path: Path) -> None:
    assert kernels.depth(TRIANGLE) == 4
    assert kernels.depth(TRIANGLE.with_vertices(CORNERS + (0, 0, 1))) == 3
    assert kernels.uv(TRIANGLE.with_uvs(2 * CORNERS[:, :2])).tolist() == [0.5, 0.5]
    TRIANGLE.vertices()[:] = 9
    TRIANGLE.with_normals([(0, 0, 1)], [(0, 0, 0)]).save(tmp_path / "one.obj")
    loaded = bacon.Mesh.load(tmp_path / "one.obj")
    assert np.array_equal(loaded.vertices(), CORNERS) and loaded.faces().tolist() == [[0, 1, 2]]
    assert bacon.Mesh().faces().shape == (0, 3)


def test_mistakes_with_meshes() -> None:
    with pytest.raises(bacon.Error, match="absent.obj"):
        bacon.Mesh.load("absent.obj")
    with pytest.raises(bacon.Error, match="vertex"):
        bacon.Mesh(CORNERS, [[0, 1, 3]])
    with pytest.raises(ValueError, match="'faces'"):
        bacon.Mesh(CORNERS, [0, 1, 2])
    with pytest.raises(TypeError, match="'mesh'.* takes a bacon.Mesh, not 'Scene'"):
        kernels.depth(bacon.Scene())
    with pytest.raises(TypeError, match="in each process"):
        pickle.dumps(TRIANGLE)


def test_a_tree_copies_its_shapes() -> None:
    balls = np.array([((0, 0.25, 0), 1), ((0, 0.25, 2), 0.5)], kernels.Sphere.dtype)
    tree = bacon.Bvh(balls)
    balls["radius"] = 0.25
    assert [kernels.nearest(given) for given in (tree, balls, tree)] == [1.5, 1.75, 1.5]


def test_each_file_builds_a_tree_with_its_own_bounds() -> None:
    source = """
    #include <bacon/ray.bch>
    struct Dot { float x; };
    Box bounds(Dot dot) { return {{dot.x - REACH, 0, 0}, {dot.x + REACH, 0, 0}}; }
    kernel int touching(Bvh<Dot> dots) {
        int count = 0;
        for (int i : dots.overlapping(Box{{0, 0, 0}, {0, 0, 0}})) ++count;
        return count;
    }"""
    dots = bacon.Bvh([{"x": 1}, {"x": 3}])
    counts = [bacon.compile(source, define={"REACH": reach}).touching(dots) for reach in (2, 4)]
    assert counts == [1, 2]


def test_scenes() -> None:
    scene = bacon.Scene()
    assert scene.add(TRIANGLE, material={"metallic": 0.5}) == 0
    before = copy.copy(scene)
    half_red = bacon.Texture(np.full((1, 1, 3), (0.5, 0, 0)))
    white = bacon.Material((1, 1, 1))
    assert scene.add(TRIANGLE, bacon.translation((2, 0, 0)), white, half_red) == 1
    scene.add(TRIANGLE.with_materials([1], ["a", "b"]), bacon.translation((4, 0, 0)),
              [{}, {"ior": 2}])
    assert kernels.material(scene, 0.25) == bacon.Material(metallic=0.5)
    assert kernels.material(scene, 4.25).ior == 2
    scene.move(1, bacon.translation((7, 0, 0)))
    assert kernels.material(scene, 7.25).color.tolist() == [0.5, 0, 0]
    assert (before.size(), scene.size(), scene.camera().rows) == (1, 3, 512)
    with pytest.raises(bacon.Error):
        scene.move(3, np.eye(4))


def test_textures_and_skies() -> None:
    texture = bacon.Texture(np.full((2, 3, 3), 0.25))
    assert (texture.rows(), texture.cols()) == (2, 3)
    assert kernels.sample(texture).tolist() == [0.25, 0.25, 0.25, 1]
    assert kernels.sample(bacon.Texture(np.zeros((1, 1, 4)))).tolist() == [0, 0, 0, 0]
    assert kernels.sample(bacon.Texture()).tolist() == [1, 1, 1, 1]
    assert kernels.sky(bacon.Environment((1, 2, 3))).tolist() == [1, 2, 3]
    assert kernels.sky(bacon.Environment(np.full((2, 4, 3), 2))).tolist() == [2, 2, 2]
    assert kernels.sky(bacon.Environment()).tolist() == [0, 0, 0]
    with pytest.raises(TypeError, match="linear light"):
        bacon.Texture(np.ones((1, 1, 3), np.uint8))
