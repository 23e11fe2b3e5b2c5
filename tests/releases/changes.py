"""Tells which of a release's programs today's own tests no longer run as they were."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from history import SOURCE

SOURCE_SUFFIXES = {".bc", ".bch", ".bcn", ".cc", ".hh", ".h", ".json"}


class Changes:
    def __init__(self, release: Path) -> None:
        self.release = release
        self.by_name: defaultdict[str, list[Path]] = defaultdict(list)
        for file in self.sources_in(release):
            self.by_name[file.name].append(file)

    @staticmethod
    def sources_in(folder: Path) -> list[Path]:
        return [file for file in folder.rglob("*") if file.suffix in SOURCE_SUFFIXES]

    def today(self, file: Path) -> str | None:
        same = SOURCE / file.relative_to(self.release)
        return read(same) if same.is_file() else None

    def named_in(self, text: str) -> list[Path]:
        """More than a text includes, which is safe: every source whose name it has in quotes."""
        quoted = re.findall(r"""["<](?:[\w./-]*/)?([\w.-]+)[">]""", text)
        kernels = [f"{name}.bc" for name in re.findall(r"gen/(\w+)\.hh", text)]
        return [file for name in quoted + kernels for file in self.by_name.get(name, [])]

    def touch(self, files: Iterable[Path]) -> bool:
        """Whether any of the files, or of those that they include, differs today or is gone."""
        waiting = list(files)
        seen = set()
        while waiting:
            file = waiting.pop()
            if file in seen:
                continue
            seen.add(file)
            if self.today(file) != read(file):
                return True
            waiting += self.named_in(read(file))
        return False


def read(file: Path) -> str:
    """With every byte, though it be no text."""
    return file.read_bytes().decode(errors="surrogateescape")
