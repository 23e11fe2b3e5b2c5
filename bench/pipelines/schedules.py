"""Schedules for the Halide pipelines: by hand, and by its autoschedulers."""

import os
import re
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import halide as hl  # type: ignore[import]
import numpy as np

from peers import PIPELINES, Func, Stages, c, x, y

AUTOSCHEDULERS = ["Adams2019", "Mullapudi2016", "Li2018"]
TYPES = {"uint8": hl.UInt(8), "uint16": hl.UInt(16), "float32": hl.Float(32)}


@dataclass(frozen=True)
class Hand:
    """Threads take tiles. The patterns name the stages that are not inlined."""
    buffered: str  # Within a tile.
    width: int  # Of a tile, or 0 for whole rows.
    height: int
    rows: int  # That are unrolled.
    slides: bool  # Through line buffers, rather than computing each stage for the whole tile.
    whole: str = ""  # Stored for the whole picture.


def candidates(name: str) -> list[Hand]:
    """What the tuned schedules were chosen from."""
    stored = {
        "blur_shorts": ["", "across"], "blur_floats": ["", "across"],
        "unsharp": ["grey|down", "grey|down|gain"], "harris": ["grey|slopes", "grey|products"],
        "chain_3": ["link."], "chain_5": ["link."],
        "edges": ["across|smoothed|slopes|steep", "across|smoothed|slopes"],
        "guided": ["sums|lines|more_sums"],
        "bloom": ["small|across|down", "across|down", "small|down"],
        "pyramid": ["(short|wide|wider)."]}[name]
    shapes = [(0, 48, 1, True), (0, 96, 2, True), (0, 192, 4, True), (1280, 192, 4, True),
              (640, 192, 2, True), (640, 384, 4, True), (512, 64, 4, False), (256, 32, 2, False)]
    whole = "(coarse|sum)." if name == "pyramid" else ""
    return [Hand(stages, *shape, whole) for stages, shape in product(stored, shapes)]


# The fastest candidates for each size of picture, as `compare.py --tune` finds them.
TUNED = {
    "blur_shorts": [Hand("across", 0, 96, 2, True), Hand("across", 0, 192, 4, True)],
    "blur_floats": [Hand("across", 0, 192, 4, True)] * 2,
    "unsharp": [Hand("grey|down", 0, 96, 2, True), Hand("grey|down", 0, 48, 1, True)],
    "harris": [Hand("grey|slopes", 0, 192, 4, True)] * 2,
    "chain_3": [Hand("link.", 1280, 192, 4, True)] * 2,
    "chain_5": [Hand("link.", 640, 192, 2, True)] * 2,
    "pyramid": [Hand("(short|wide|wider).", 0, height, rows, True, "(coarse|sum).")
                for height, rows in [(192, 4), (48, 1)]],
    "edges": [Hand("across|smoothed|slopes", 0, 192, 4, True)] * 2,
    "guided": [Hand("sums|lines|more_sums", width, 192, 4, True) for width in (1280, 0)],
    "bloom": [Hand("small|across|down", 512, 64, 4, False)] * 2}


def vectorised(stage: Func, rows: int) -> None:
    narrowest = min(kind.bits() for kind in stage.types())
    stage.vectorize(x, max(hl.get_host_target().natural_vector_size(hl.UInt(narrowest)), 8))
    if rows > 1:
        row = hl.Var()
        stage.split(y, y, row, rows, hl.TailStrategy.RoundUp).reorder(row, x, y).unroll(row)


def apply_by_hand(stages: Stages, hand: Hand) -> None:
    tile, column, line, row = (hl.Var(name) for name in ("tile", "column", "line", "row"))
    roots = {name: stage for name, stage in stages.named.items()
             if name == "out" or re.fullmatch(hand.whole, name)}
    for name, stage in roots.items():
        width, height = (hand.width, hand.height) if name == "out" else (0, 16)
        stage.compute_root().split(y, tile, line, height).split(line, line, row, hand.rows)
        planes = [c] if stage.dimensions() == 3 else []
        if planes:
            stage.bound(c, 0, 3).unroll(c)
        if width:
            stage.split(x, column, x, width).reorder(*planes, row, x, line, column, tile)
            stage.fuse(column, tile, tile)
        else:
            stage.reorder(*planes, row, x, line, tile)
        lanes = hl.get_host_target().natural_vector_size(stage.type())
        inner = hl.Var()
        if not hand.slides:  # Halide then knows which of x and y are even.
            stage.align_bounds(x, lanes).align_bounds(y, hand.rows)
        stage.split(x, x, inner, lanes).reorder(inner, *planes, row, x)
        stage.vectorize(inner).unroll(row).parallel(tile)

    for name, stage in stages.named.items():
        if name in roots or not re.fullmatch(hand.buffered, name):
            continue
        level = name[-1]
        root = roots.get(f"coarse{level}" if name.startswith("short") else f"sum{level}",
                         roots["out"])
        stage.store_at(root, tile).compute_at(root, line if hand.slides else tile)
        vectorised(stage, hand.rows if hand.slides and name.startswith("link") else 1)


class Peer:
    """One pipeline, compiled with one schedule."""

    def __init__(self, name: str, picture: Any, schedule: Hand | str, cache: Path):
        given = hl.ImageParam(TYPES[picture.dtype.name], picture.ndim, "picture")
        sizes = [(0, size) for size in reversed(picture.shape)]
        bounds = [(0, given.width()), (0, given.height())]
        stages = Stages()
        out = PIPELINES[name](stages, hl.BoundaryConditions.repeat_edge(given, bounds))
        pipeline = hl.Pipeline(out)
        if isinstance(schedule, Hand):
            apply_by_hand(stages, schedule)
        else:
            given.set_estimates(sizes)
            out.set_estimates(sizes[:out.dimensions()])
            saved = cache / f"{name}_{schedule}_{picture.shape[-1]}.hlpipe"
            pipeline = autoscheduled(pipeline, given, schedule, saved)
        self.call = pipeline.compile_to_callable([given])
        self.rank = out.dimensions()
        self.take(picture)

    def take(self, picture: Any) -> None:
        self.picture = picture
        self.result = np.empty(picture.shape[-self.rank:], picture.dtype)

    def seconds(self) -> float:
        start = time.perf_counter()
        self.call(self.picture, self.result)
        return time.perf_counter() - start


def autoscheduled(pipeline: Any, given: Any, name: str, saved: Path) -> Any:
    """The search takes up to a minute, so its result is kept."""
    if not saved.exists():
        hl.load_plugin(str(Path(hl.__file__).parent / f"lib64/libautoschedule_{name.lower()}.so"))
        cores = {"parallelism": str(len(os.sched_getaffinity(0)))}
        pipeline.apply_autoscheduler(hl.get_host_target(), hl.AutoschedulerParams(name, cores))
        hl.serialize_pipeline(pipeline, str(saved))
    return hl.deserialize_pipeline(str(saved), {"picture": given.parameter()})
