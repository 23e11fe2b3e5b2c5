"""Checks that some test meets each row of the table of messages.

A language test counts if the compiler prints the row's text for it. Any other test says which row
it meets with `Message::NAME`, in its code or in a comment.
"""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
BACON = Path(os.environ["BACON_BUILD_DIR"]) / "bin/bacon"
STRING = r'"(?:[^"\\]|\\.)*"'


def rows() -> dict[str, str]:
    """Each row's name, and a pattern for its messages."""
    table = (TESTS.parent / "compiler/messages/messages.def").read_text()
    patterns = {}
    for name, severity, literals in re.findall(
        rf"^MESSAGE\(\s*(\w+),\s*(\w+),((?:\s*{STRING})+)\s*\)", table, re.MULTILINE
    ):
        parts = re.split(r"(\{\{|\}\}|\{[^{}]*\})", ast.literal_eval(f"({literals})"))
        text = "".join(map(pattern_of, parts))
        patterns[name] = f": {severity}: {text}$"
    assert len(patterns) == len(re.findall("^MESSAGE", table, re.MULTILINE)), "a row was not read"
    return patterns


def pattern_of(part: str) -> str:
    if part in ("{{", "}}"):
        return re.escape(part[0])
    return ".*" if part.startswith("{") else re.escape(part)


def messages_of(test: Path) -> str:
    source = test.read_text(errors="replace")
    if not re.search(r"// (error|warning)\b", source):
        return ""
    flags = " ".join(re.findall(r"// flags: (.*)", source)).split()
    command = [str(BACON), "--check", *flags, test.name]
    return subprocess.run(command, cwd=test.parent, capture_output=True, errors="replace").stderr


def main() -> int:
    printed = "".join(messages_of(test) for test in (TESTS / "language").rglob("*.bc"))
    others = [path for path in TESTS.rglob("*") if path.suffix in (".cc", ".py", ".sh")]
    named = {name for path in others for name in re.findall(r"Message::(\w+)", path.read_text())}
    untested = [
        name
        for name, pattern in rows().items()
        if name not in named and not re.search(pattern, printed, re.MULTILINE)
    ]
    for name in untested:
        print(f"no test meets the message {name}")
    return 1 if untested else 0


if __name__ == "__main__":
    sys.exit(main())
