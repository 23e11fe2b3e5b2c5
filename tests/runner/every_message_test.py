"""every_message_test.py LOG

Checks that some test meets each row of the table of messages. Only what the compiler prints counts:
for a language test, or for one of the other tests, which have left it in the log.
"""

import ast
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
BACON = Path(os.environ["BACON_BUILD_DIR"]) / "bin/bacon"
STRING = r'"(?:[^"\\]|\\.)*"'
# The source lines that are echoed have no place in front, so their comments do not count.
MESSAGE = re.compile(r"^(?:bacon|\S+:\d+:\d+): (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Row:
    name: str
    pattern: str


def read_rows() -> list[Row]:
    table = (TESTS.parent / "compiler/messages/messages.def").read_text()
    rows = []
    for name, severity, literals in re.findall(
        rf"^MESSAGE\(\s*(\w+),\s*(\w+),((?:\s*{STRING})+)\s*\)", table, re.MULTILINE
    ):
        parts = re.split(r"(\{\{|\}\}|\{[^{}]*\})", ast.literal_eval(f"({literals})"))
        rows.append(Row(name, f"{severity}: " + "".join(map(pattern_of, parts))))
    assert len(rows) == len(re.findall("^MESSAGE", table, re.MULTILINE)), "a row was not read"
    return rows


def pattern_of(part: str) -> str:
    if part in ("{{", "}}"):
        return re.escape(part[0])
    return ".*" if part.startswith("{") else re.escape(part)


def row_of(message: str, rows: list[Row]) -> Row | None:
    """The closest fit, since a row such as "{}" fits the messages of others too."""
    fitting = [row for row in rows if re.fullmatch(row.pattern, message)]
    return max(fitting, key=lambda row: len(row.pattern)) if fitting else None


def messages_of(test: Path) -> str:
    source = test.read_text(errors="replace")
    if not re.search(r"// (error|warning)\b", source):
        return ""
    flags = " ".join(re.findall(r"// flags: (.*)", source)).split()
    command = [str(BACON), "--check", *flags, test.name]
    return subprocess.run(command, cwd=test.parent, capture_output=True, errors="replace").stderr


def main(log: Path) -> int:
    printed = log.read_text() + "".join(map(messages_of, (TESTS / "language").rglob("*.bc")))
    rows = read_rows()
    met = {row_of(message, rows) for message in MESSAGE.findall(printed)}
    untested = [row for row in rows if row not in met]
    for row in untested:
        print(f"no test meets the message {row.name}")
    return 1 if untested else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
