"""One small chart of all the everyday kernels: a dot for each, and a line for each family."""

import math
from pathlib import Path
from statistics import geometric_mean
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from everyday_program import Timing

LEFT, RIGHT, TOP, PITCH, RADIUS = 110, 700, 62, 30, 3.5
TUNING, HELD_OUT = "#2a7f9e", "#d9822b"


def add(parent: Element, tag: str, text: str = "", **attributes: float | str) -> Element:
    child = SubElement(parent, tag, {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:.5g}"
        for name, value in attributes.items()})
    child.text = text
    return child


def spread(xs: list[float]) -> list[float]:
    """For dots in ascending order, the heights off their line that keep them furthest apart."""
    last_at = {2 * RADIUS * level: -math.inf for level in (0, -1, 1)}
    heights = []
    for x in xs:
        free = [height for height, last in last_at.items() if x - last > 2 * RADIUS]
        heights.append(free[0] if free else min(last_at, key=lambda height: last_at[height]))
        last_at[heights[-1]] = x
    return heights


def draw(timings: list[Timing], open_held_out: bool, path: Path) -> None:
    """Unless they are open, the held-out rows share one line, and have no names."""
    lines: dict[str, list[Timing]] = {}
    for timing in sorted(timings, key=lambda timing: timing.entry.held_out):
        hidden = timing.entry.held_out and not open_held_out
        lines.setdefault("held out" if hidden else timing.entry.family, []).append(timing)
    speeds = [timing.speed for timing in timings]
    low = min(-1, math.floor(math.log2(min(speeds))))
    high = max(1, math.ceil(math.log2(max(speeds))))
    bottom = TOP + PITCH * len(lines)
    size = {"width": str(RIGHT + 80), "height": str(bottom + 28)}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif",
                          "font-size": "12", **size})

    def x_of(speed: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(speed) - low) / (high - low)

    add(svg, "rect", fill="white", **size)
    add(svg, "text", "Bacon's speed over its peer's: further right is faster", x=LEFT, y=24,
        font_size=15, font_weight="bold")
    add(svg, "text", f"{len(timings)} rows, with a geometric mean of {geometric_mean(speeds):.2f}x."
        " Orange ones are held out from tuning.", x=LEFT, y=44, fill="#666")
    add(svg, "text", "mean", x=RIGHT + 65, y=TOP - 4, text_anchor="end", fill="#666")
    for power in range(low, high + 1):
        x = x_of(2.0 ** power)
        add(svg, "line", x1=x, x2=x, y1=TOP, y2=bottom, stroke="#e2e2e2" if power else "#444")
        add(svg, "text", f"{2 ** power}x" if power >= 0 else f"1/{2 ** -power}", x=x,
            y=bottom + 16, text_anchor="middle")
    for index, (title, members) in enumerate(lines.items()):
        y = TOP + PITCH * (index + 0.5)
        members.sort(key=lambda timing: timing.speed)
        xs = [x_of(timing.speed) for timing in members]
        add(svg, "text", title, x=15, y=y + 4)
        add(svg, "line", x1=xs[0], x2=xs[-1], y1=y, y2=y, stroke="#ccc")
        for timing, x, height in zip(members, xs, spread(xs)):
            dot = add(svg, "circle", cx=x, cy=y + height, r=RADIUS,
                      fill=HELD_OUT if timing.entry.held_out else TUNING)
            if title != "held out":
                add(dot, "title", f"{timing.entry.name}: {timing.speed:.2f}x")
        add(svg, "text", f"{geometric_mean(timing.speed for timing in members):.2f}x",
            x=RIGHT + 65, y=y + 4, text_anchor="end")
    indent(svg)
    ElementTree(svg).write(path, encoding="unicode")
