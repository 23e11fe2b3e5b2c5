"""Markdown tables and an SVG chart of what was measured."""

import math
import statistics
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from contest import Result
from overheads import Figure
from rows import Row

Measured = list[tuple[Row, Result]]


def table(lines: list[list[str]]) -> str:
    """The first line is the heading. Columns that are empty below it are left out."""
    columns = [column for column in zip(*lines) if any(column[1:])]
    cells = [list(line) for line in zip(*columns)]
    cells.insert(1, ["---"] * len(columns))
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def contest_line(row: Row, result: Result) -> list[str]:
    return [row.title, row.peer, f"{result.ours * 1e3:.1f}", f"{result.peer * 1e3:.1f}",
            f"**{result.peer / result.ours:.2f}x**",
            f"{result.opencl / result.ours:.2f}x" if result.opencl else "",
            f"{result.simt / result.ours:.1f}x" if result.simt else "",
            f"{result.ours / result.unchecked - 1:+.0%}" if result.unchecked else "",
            f"{result.scaling:.2f}x" if result.scaling else ""]


def contests(measured: Measured) -> str:
    heading = ["The obvious kernel", "Peer", "Bacon, ms", "Peer, ms", "Speed", "Against OpenCL",
               "Against simt", "Cost of checks", "Speed at 10x the work"]
    notes = [f"Device: {result.device}." for _, result in measured]
    notes += [result.note for _, result in measured if result.note]
    if gains := [result.opencl / result.ours for _, result in measured if result.opencl]:
        notes.append(f"Against OpenCL, the median is {statistics.median(gains):.2f}x and the "
                     f"geometric mean {statistics.geometric_mean(gains):.2f}x.")
    lines = [heading] + [contest_line(row, result) for row, result in measured]
    return f"{table(lines)}\n{' '.join(dict.fromkeys(notes))}\n"


def overheads(figures: list[Figure]) -> str:
    lines = [[figure.title, f"{figure.value:.3g}{figure.unit}"] for figure in figures]
    return table([["Overhead", "Measured"], *lines])


def draw_chart(measured: Measured, path: Path) -> None:
    """Bars of speed against the peer, from 1x, on a logarithmic axis."""
    left, right, top, pitch = 470, 840, 50, 22
    ratios = [result.peer / result.ours for _, result in measured]
    low = min(-1, math.floor(math.log2(min(ratios))))
    high = max(1, math.ceil(math.log2(max(ratios))))
    bottom = top + pitch * len(ratios)
    size = {"width": str(right + 60), "height": str(bottom + 30)}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif",
                          "font-size": "12", **size})

    def x_of(ratio: float) -> float:
        return left + (right - left) * (math.log2(ratio) - low) / (high - low)

    def add(tag: str, text: str = "", **attributes: float | str) -> None:
        SubElement(svg, tag, {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:.5g}"
            for name, value in attributes.items()}).text = text

    add("rect", fill="white", **size)
    add("text", "Bacon's speed over its peer's: further right is faster", x=(right + 60) / 2, y=26,
        text_anchor="middle", font_size=15, font_weight="bold")
    step = 1 if high - low < 9 else 2  # So that the labels do not run into each other.
    for tick in (2.0 ** power for power in range(low, high + 1) if power % step == 0):
        add("line", x1=x_of(tick), x2=x_of(tick), y1=top - 4, y2=bottom,
            stroke="#444" if tick == 1 else "#e2e2e2")
        add("text", f"{tick:g}x", x=x_of(tick), y=bottom + 16, text_anchor="middle")
    for index, ((row, _), ratio) in enumerate(zip(measured, ratios)):
        y = top + pitch * index
        start, end = sorted((x_of(1), x_of(ratio)))
        add("text", row.title, x=10, y=y + 12)
        add("text", row.peer, x=left - 10, y=y + 12, text_anchor="end", fill="#666")
        add("rect", x=start, y=y, width=end - start, height=pitch - 6,
            fill="#2a7f9e" if ratio >= 1 else "#999")
        add("text", f"{ratio:.2f}x", x=end + 5, y=y + 12)
    indent(svg)
    ElementTree(svg).write(path, encoding="unicode")
