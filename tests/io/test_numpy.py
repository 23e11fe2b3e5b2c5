"""Exchanges files with NumPy, and reads PNG files that are put together here."""

import io
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy

CONVERT = sys.argv.pop(1)
SCALARS = {"bool": "b1", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4",
           "uint": "u4", "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"}


class Refused(Exception):
    pass


def convert(type_name: str, data: bytes, suffix: str = ".npy", to: str = ".npy") -> Any:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in" + suffix), Path(folder, "out" + to)
        source.write_bytes(data)
        done = subprocess.run([CONVERT, type_name, str(source), str(target)],
                              capture_output=True, text=True, timeout=60)
        if done.returncode == 1:
            raise Refused(done.stderr)
        done.check_returncode()
        if to == ".npz":
            return dict(numpy.load(target))
        if to in (".txt", ".json"):
            return target.read_bytes()
        return numpy.load(target) if to == ".npy" else numpy.loadtxt(target, delimiter=",")


def npy(array: Any, version: int = 1) -> bytes:
    stream = io.BytesIO()
    numpy.lib.format.write_array(  # type: ignore[no-untyped-call]
        stream, numpy.asarray(array), (version, 0))
    return stream.getvalue()


def npy_header(shape: tuple[int, ...]) -> bytes:
    stream = io.BytesIO()
    numpy.lib.format.write_array_header_1_0(  # type: ignore[no-untyped-call]
        stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return stream.getvalue()


def npz(save: Any = numpy.savez, **arrays: Any) -> bytes:
    stream = io.BytesIO()
    save(stream, **arrays)
    return stream.getvalue()


def zipped(data: bytes, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        archive.writestr("a.npy", data)
    return stream.getvalue()


def png(cols: int, rows: int, depth: int, colours: int, pixels: bytes,
        extra: tuple[bytes, ...] = (), interlaced: bool = False) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", cols, rows, depth, colours, 0, 0, interlaced)
    chunks = [header, *extra, b"IDAT" + zlib.compress(pixels), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks)


class Exchange(unittest.TestCase):
    def assert_same(self, actual: Any, expected: Any) -> None:
        numpy.testing.assert_array_equal(actual, expected, strict=True)

    def assert_refused(self, cause: str, type_name: str, data: bytes, suffix: str = ".npy") -> None:
        with self.assertRaisesRegex(Refused, cause):
            convert(type_name, data, suffix)

    def test_every_type_and_byte_order(self) -> None:
        for name, code in SCALARS.items():
            expected = numpy.arange(-5000, 5000).astype(code)
            for order in "<>":
                with self.subTest(order + code):
                    loaded = convert(f"Array<{name}>", npy(expected.astype(order + code)))
                    self.assert_same(loaded, expected)

    def test_versions_and_orders(self) -> None:
        cube = numpy.arange(20 * 30 * 11, dtype="i4").reshape(20, 30, 11)
        pixels = cube[:, :, :3].astype("f4")
        for version in 1, 2, 3:
            for order in numpy.ascontiguousarray, numpy.asfortranarray:
                self.assert_same(convert("Array3D<int>", npy(order(cube), version)), cube)
                self.assert_same(convert("Array2D<float3>", npy(order(pixels), version)), pixels)

    def test_conversions_that_lose_nothing_but_precision(self) -> None:
        halves = numpy.arange(65536, dtype="u2").view("f2")
        self.assert_same(convert("Array<float>", npy(halves)), halves.astype("f4"))
        self.assert_same(convert("Array<float>", npy([0.1, -numpy.inf])),
                         numpy.array([0.1, -numpy.inf], "f4"))
        self.assert_same(convert("Array<uchar>", npy([0.0, 255.0])), numpy.array([0, 255], "u1"))

    def test_halves_round_as_in_numpy(self) -> None:
        sizes = 10.0**numpy.linspace(-9, 4, 50000)
        numbers = numpy.random.default_rng(2).normal(size=sizes.size) * sizes
        self.assert_same(convert("Array<half>", npy(numbers)), numbers.astype("f2"))

    def test_every_half_in_four_dimensions_comes_back_from_text(self) -> None:
        halves = numpy.arange(65536, dtype="u2").view("f2").reshape(4, 8, 32, 64)
        for suffix in ".txt", ".json":
            text = convert("Array4D<half>", npy(numpy.asfortranarray(halves)), to=suffix)
            self.assert_same(convert("Array4D<half>", text, suffix), halves)
        self.assertEqual(convert("Array<half>", npy([0.1, 4104]), to=".json"), b"[0.1, 4104]\n")

    def test_npz_both_ways(self) -> None:
        weights = numpy.arange(18, dtype="f4").reshape(2, 3, 3)
        given = {"weights": weights, "labels": [], "pose.steps": [4, 5], "unused": ["words"]}
        for save in numpy.savez, numpy.savez_compressed:
            saved = convert("Layer", npz(save, **given), ".npz", ".npz")
            self.assertEqual(list(saved), ["weights", "labels", "rate", "pose.place", "pose.steps"])
            self.assert_same(saved["weights"], weights)
            self.assert_same(saved["labels"], numpy.zeros(0, "i4"))
            self.assert_same(saved["rate"], numpy.float32(0.5))
            self.assert_same(saved["pose.steps"], numpy.array([4, 5], "i4"))
            saved = convert("Array2D<float3>", npz(save, any=weights), ".npz", ".npz")
            self.assert_same(saved["arr_0"], weights)

    def test_npz_that_does_not_suit_or_is_damaged(self) -> None:
        table = numpy.ones((2, 3), "f4")
        good = npz(table=table)
        packed = zipped(npy_header((30000, 30000)))
        size = packed.index(b"PK\1\2") + 24
        for cause, data in [
            ("takes one array, but it holds 'a', 'b'", npz(a=table, b=table)),
            ("it holds none", npz()),
            ("not a zip archive", b""),
            ("not a zip archive", npy(table)),
            ("cut short", good[:-30]),
            ("'table': is damaged .CRC", good.replace(table.tobytes(), (2 * table).tobytes())),
            ("array 'a': is cut short", packed),
            ("more than the file can hold", packed[:size] + b"\0\0\0\xF0" + packed[size + 4:]),
            ("goes on after", zipped(npy(table) + bytes(10**7))),
            ("other than deflate", zipped(npy(table), zipfile.ZIP_BZIP2)),
        ]:
            self.assert_refused(cause, "Array2D<float>", data, ".npz")
        self.assert_refused("no array named 'weights'; it holds 'table'", "Layer", good, ".npz")
        self.assert_refused("array 'rate': holds 2 numbers, but float takes 1", "Layer",
                            npz(weights=numpy.zeros((1, 1, 3)), labels=[1], rate=[1, 2]), ".npz")

    def test_values_that_do_not_fit(self) -> None:
        for name, value in [("uchar", 256), ("uint", -1), ("int", 0.5), ("int", numpy.nan),
                            ("long", 2**63), ("float", 1e300), ("half", 65520), ("bool", 2)]:
            self.assert_refused(f"does not fit in type {name}", f"Array<{name}>", npy([value]))

    def test_files_that_are_not_arrays_of_that_kind(self) -> None:
        good = npy(numpy.zeros((2, 3), "f4"))
        for cause, data in [
            ("cut short", good[:-1]),
            ("ends inside its .npy header", good[:40]),
            ("not a NumPy .npy file", b"PK\x03\x04"),
            ("holds 5 numbers, but Array2D<float> takes rows x cols", npy(numpy.zeros(5))),
            ("dtype '<c16' is not", npy([[1j]])),
            ("holds records", npy(numpy.zeros((1, 1), [("x", "f4")]))),
            ("cut short", npy_header((10**6, 10**6))),
            ("past the limit", npy_header((2**31 - 1, 2**31 - 1))),
            ("past the limit", npy_header((2**62, 0))),
        ]:
            self.assert_refused(cause, "Array2D<float>", data)

    def test_tables_both_ways(self) -> None:
        table = numpy.random.default_rng(1).normal(size=(50, 4)).astype("f4")
        stream = io.BytesIO()
        numpy.savetxt(stream, table, delimiter=",", header="a,b,c,d")
        loaded = convert("Array2D<float>", stream.getvalue(), ".csv", ".csv")
        self.assert_same(loaded.astype("f4"), table)

    def test_kinds_of_png(self) -> None:
        palette = (b"PLTE" + bytes([1, 2, 3, 4, 5, 6]), b"tRNS\x07")
        for data, expected in [
            (png(2, 1, 1, 0, b"\0\x80"), [[255, 255, 255, 255], [0, 0, 0, 255]]),
            (png(2, 1, 8, 3, b"\0\0\1", palette), [[1, 2, 3, 7], [4, 5, 6, 255]]),
            (png(1, 1, 16, 4, b"\0\x80\x80\xff\xff"), [[128, 128, 128, 255]]),
            (png(2, 1, 8, 0, b"\0\5\0\6", interlaced=True), [[5, 5, 5, 255], [6, 6, 6, 255]]),
        ]:
            self.assertEqual(convert("Array2D<uchar4>", data, ".png").tolist(), [expected])

    def test_a_png_that_claims_terabytes(self) -> None:
        self.assert_refused("past the limit", "Array2D<float>",
                            png(10**6, 10**6, 8, 6, b""), ".png")

    def test_a_png_whose_comments_unpack_to_a_gigabyte(self) -> None:
        comments = (b"zTXtComment\0\0" + zlib.compress(b"x" * 7_000_000),) * 150
        loaded = convert("Array2D<float>", png(1, 1, 8, 0, b"\0\xff", comments), ".png")
        self.assertEqual(loaded.tolist(), [[1]])
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 300_000)


unittest.main()
