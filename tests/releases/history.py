"""Takes a release's files from git's history."""

import os
import subprocess
import sys
from pathlib import Path

BUILD = Path(os.environ["BACON_BUILD_DIR"])
SOURCE = Path(__file__).resolve().parents[2]
SKIPPED = 77


def run(*words: str | Path, folder: Path | None = None) -> None:
    """Ends the test if the command fails."""
    sys.stdout.flush()
    if subprocess.run(words, cwd=folder).returncode != 0:
        sys.exit("FAILED: " + " ".join(map(str, words)))


def extract(release: str, folder: Path, *paths: str) -> None:
    """Skips the test where there is no such history, as in a tarball or a shallow clone."""
    asked = subprocess.run(
        f"git cat-file -e {release}^{{commit}}", shell=True, cwd=SOURCE, capture_output=True
    )
    if asked.returncode != 0:
        print(f"Skipped: this test needs a git clone whose history has the commit {release}.")
        print(asked.stderr.decode(), end="")
        sys.exit(SKIPPED)
    archive = folder / "release.tar"
    run("git", "archive", "--output", archive, release, *paths, folder=SOURCE)
    run("tar", "--extract", "--file", archive, folder=folder)
    archive.unlink()


def build(project: Path, *targets: str) -> None:
    jobs = str(len(os.sched_getaffinity(0)))
    run("cmake", "--build", project, "--parallel", jobs, "--target", *targets)
