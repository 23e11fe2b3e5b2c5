"""The tables of the everyday kernels."""

from statistics import geometric_mean

from everyday_program import Entry, Timing
from report import table


def described(entry: Entry) -> str:
    return f"{entry.title}, {' x '.join(f'{size:,}' for size in entry.sizes)}"


def shown(timings: list[Timing], open_held_out: bool) -> list[Timing]:
    return [timing for timing in timings if open_held_out or not timing.entry.held_out]


def rows(timings: list[Timing]) -> str:
    lines = [["Row", "Kernel", "Peer", "Bacon, ms", "Peer, ms", "Speed"]]
    for timing in timings:
        for mark, ours in (("", timing.ours), (" (in order)", timing.in_order)):
            if ours:
                lines.append([timing.entry.name + mark, described(timing.entry), timing.peer_name,
                              f"{ours * 1e3:.2f}", f"{timing.peer * 1e3:.2f}",
                              f"{timing.peer / ours:.2f}x"])
    return table(lines)


def means(timings: list[Timing], open_held_out: bool) -> str:
    tuning = [timing for timing in timings if not timing.entry.held_out]
    held_out = [timing for timing in timings if timing.entry.held_out]
    lines = [["Part", "Rows", "Geometric mean", "Worst", "Worst row"]]
    for title, part in (("all", timings), ("tuning", tuning), ("held out", held_out)):
        if part:
            worst = min(part, key=lambda timing: timing.speed)
            lines.append([title, str(len(part)),
                          f"**{geometric_mean(timing.speed for timing in part):.2f}x**",
                          f"{worst.speed:.2f}x",
                          worst.entry.name if shown([worst], open_held_out) else "one held out"])
    return table(lines)


def spellings(timings: list[Timing]) -> str:
    ratios = [(timing.entry.name, label, timing.ours / seconds)
              for timing in timings for label, seconds in timing.spellings.items()]
    if not ratios:
        return ""
    lines = [[name, label, f"{ratio:.2f}x"] for name, label, ratio in ratios]
    mean = geometric_mean(ratio for _, _, ratio in ratios)
    return table([["Row", "Other spelling", "Speed over the usual one"], *lines,
                  ["all", "geometric mean", f"**{mean:.2f}x**"]])


def everything(timings: list[Timing], open_held_out: bool) -> str:
    visible = shown(timings, open_held_out)
    parts = [rows(visible) if visible else "", means(timings, open_held_out), spellings(visible)]
    return "\n".join(part for part in parts if part)
