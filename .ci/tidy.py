"""tidy.py BUILD_FOLDER

Runs clang-tidy on what a build compiles, but for generated code. A unit that has passed is skipped
while the tool, the checks, its flags and every byte that it includes stay the same. Passes are kept
in the user's cache folder, so that they serve other checkouts too.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from shutil import which

# From this version on, it spends no time on matching system headers.
VERSION = 22
TIDY = f"clang-tidy-{VERSION}"
ROOT = Path(__file__).resolve().parents[1]
CHECKS = ROOT / ".clang-tidy"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bacon-tidy"
KEPT_SECONDS = 30 * 24 * 3600
JOBS = len(os.sched_getaffinity(0))


@dataclass
class Unit:
    source: Path
    commands: list[str]  # Several targets may compile it.
    inputs: set[Path] = field(default_factory=set)

    @property
    def stamp(self) -> Path:
        """Exists if the unit has passed as it is now."""
        tools = [Path(which(TIDY) or TIDY), Path(__file__).resolve(), CHECKS]
        files = sorted(map(described, [*tools, *self.inputs]))
        return PASSES / digest("\n".join(self.commands + files).encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(bytes(ROOT), b"$ROOT")).hexdigest()


@cache
def described(file: Path) -> str:
    return digest(bytes(file) + b"\0" + file.read_bytes())


def read_units(build: Path) -> list[Unit]:
    def is_ours(entry: dict[str, str]) -> bool:
        source = Path(entry["file"])
        return source.parent.name == "Unity" or not source.is_relative_to(build)

    entries = list(filter(is_ours, json.loads((build / "compile_commands.json").read_text())))
    commands = defaultdict(list)
    for entry in entries:
        commands[Path(entry["file"])].append(entry["command"])
    units = {source: Unit(source, sorted(lines)) for source, lines in commands.items()}

    database = build / "tidied_commands.json"
    database.write_text(json.dumps(entries))
    rules = subprocess.check_output(
        [f"clang-scan-deps-{VERSION}", f"-compilation-database={database}"], text=True)
    for rule in rules.replace("\\\n", "").splitlines():
        words = re.findall(r"(?:\\.|\S)+", rule.partition(": ")[2])
        files = [Path(re.sub(r"[\\$](.)", r"\1", word)) for word in words]
        units[files[0]].inputs.update(files)
    assert all(unit.inputs for unit in units.values()), "a unit was not scanned"
    return list(units.values())


def passes(unit: Unit, build: Path) -> bool:
    stamp = unit.stamp
    if not stamp.exists():
        done = subprocess.run(
            [TIDY, "--quiet", "--experimental-custom-checks", f"--config-file={CHECKS}",
             "-p", build, unit.source],
            capture_output=True, errors="replace")
        if done.returncode != 0:
            print(done.stdout + done.stderr, flush=True)
            return False
    stamp.touch()
    return True


def forget_unused_passes() -> None:
    for stamp in PASSES.iterdir():
        if stamp.stat().st_mtime < time.time() - KEPT_SECONDS:
            stamp.unlink(missing_ok=True)


def main(build: Path) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    # The largest first, so that no core is left with one at the end.
    units = sorted(read_units(build), key=lambda unit: -len(unit.inputs))
    print(f"Checking {sum(not unit.stamp.exists() for unit in units)} of {len(units)} units; "
          "the rest have passed before.", flush=True)
    with ThreadPoolExecutor(JOBS) as pool:
        verdicts = list(pool.map(lambda unit: passes(unit, build), units))
    forget_unused_passes()
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
