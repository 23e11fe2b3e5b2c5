"""Has assimp write a scene in each format, and `bacon run` look at it."""

import os
import subprocess
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy

BACON = Path(os.environ["BACON_BUILD_DIR"]) / "bin/bacon"
KERNEL = """
#include <bacon/scene.bch>
kernel Array2D<float4> look(Scene scene, Texture unused, Environment sky) {
  SETUP:
    Array2D<float4> seen[8, 16];
  BODY:
    @range [8, 16];
    Hit hit = scene.closest({{($col + 0.4f) / 8, ($row + 0.5f) / 8, 9}, {0, 0, -1}});
    seen[$row, $col] = float4(scene.material(hit).color * sky.radiance(1), hit.t);
    return seen;
}
"""
OBJ = """mtllib scene.mtl
v 0 0 0\nv 1 0 1\nv 1 1 1\nv 0 1 0\nv 2 0 3\nv 2 1 3
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl pictured
f 1/1 2/2 3/3 4/4
usemtl plain
f 2/1 5/2 6/3 3/4
"""
MTL = "newmtl pictured\nKd 1 1 1\nmap_Kd picture.ppm\nnewmtl plain\nKd 0.25 0.5 0.75\n"


class Exports(unittest.TestCase):
    def setUp(self) -> None:
        folder = TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name, text in (("Look.bc", KERNEL), ("scene.obj", OBJ), ("scene.mtl", MTL),
                           ("picture.ppm", "P3 2 2 255  255 0 0  0 255 0  0 0 255  9 99 199\n"),
                           ("white.pgm", "P2 1 1 255 255\n")):
            (self.folder / name).write_text(text)

    def run_there(self, *words: str | Path) -> None:
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def look_at(self, name: str) -> Any:
        self.run_there(BACON, "run", "Look.bc", f"scene={name}", "unused=picture.ppm",
                       "sky=white.pgm", "-o", "seen.npy")
        return numpy.load(self.folder / "seen.npy")

    def test_every_format_shows_the_same_scene(self) -> None:
        original = self.look_at("scene.obj")
        x = (numpy.arange(16) + 0.4) / 8
        numpy.testing.assert_allclose(original[3, :, 3], 9 - numpy.maximum(x, 2 * x - 1), 1e-6)
        numpy.testing.assert_allclose(original[3, 12, :3], [0.25, 0.5, 0.75], 1e-6)
        self.assertGreater(original[6, 1, 0], 0.7)

        for form, name in (("gltf2", "a.gltf"), ("glb2", "a.glb"), ("obj", "a.obj"),
                           ("ply", "a.ply"), ("plyb", "b.ply"),
                           ("stl", "a.stl"), ("stlb", "b.stl")):
            with self.subTest(form):
                self.run_there("assimp", "export", "scene.obj", name, f"-f{form}", "-tri")
                kept = slice(3, 4) if name.endswith(("ply", "stl")) else slice(4)
                numpy.testing.assert_allclose(self.look_at(name)[..., kept], original[..., kept],
                                              atol=1e-5)


if __name__ == "__main__":
    unittest.main()
