"""Makes a failing kernel as simple as it can be, while it fails in the same way."""

import time
from collections.abc import Callable, Iterator
from itertools import islice

from draft import Kernel
from tree import STATEMENT, Edits, Node, node

# For each of some texts of a kernel, whether it fails. Many at once cost little more than one.
Judge = Callable[[list[str]], list[bool]]
CANDIDATES_AT_ONCE = 10


def simpler(original: Node, edits: Edits) -> list[Node]:
    """Nothing or a constant, and then the largest parts that could stand in its place."""
    type = original.type
    if not type:
        return []
    simplest = "" if type == STATEMENT else f"{type}{{}}" if type.fields else f"({type})1"
    parts = [part for part in original.descendants(edits) if part.type == type]
    parts.sort(key=lambda part: -len(part.text(edits)))
    room = len(original.text(edits))
    return [each for each in [node(None, simplest), *parts] if len(each.text(edits)) < room][:3]


def shrink(kernel: Kernel, fails: Judge, seconds: float) -> str:
    edits: Edits = {}
    tried: set[tuple[Node, str]] = set()

    def candidates() -> Iterator[tuple[Node, Node]]:
        """Deletions before replacements, large before small, and none inside another."""
        nodes = sorted(dict.fromkeys(kernel.tree.descendants(edits)),
                       key=lambda each: (each.type != STATEMENT, -len(each.text(edits))))
        covered: set[Node] = set()
        for only_deletes in (True, False):
            for old in (each for each in nodes if each not in covered):
                for new in simpler(old, edits):
                    text = new.text(edits)
                    if (old, text) not in tried and not (only_deletes and text):
                        covered.update([old, *old.descendants(edits)])
                        yield old, new
                        break

    deadline = time.monotonic() + seconds
    retried_at = 0
    while time.monotonic() < deadline:
        steps = list(islice(candidates(), CANDIDATES_AT_ONCE))
        if not steps:
            if retried_at == len(edits):
                break
            # A declaration can go once its uses have.
            tried = {(old, text) for old, text in tried if text or old.type != STATEMENT}
            retried_at = len(edits)
            continue
        verdicts = fails([kernel.text(edits | {old: new}) for old, new in steps])
        kept = [step for step, verdict in zip(steps, verdicts) if verdict]
        tried.update((old, new.text(edits)) for old, new in steps if (old, new) not in kept)
        if kept:
            runs = [edits | dict(some) for some in (kept, kept[:len(kept) // 2]) if len(some) > 1]
            together = fails([kernel.text(run) for run in runs])
            edits = runs[together.index(True)] if any(together) else edits | dict(kept[:1])
    return kernel.text(edits)
