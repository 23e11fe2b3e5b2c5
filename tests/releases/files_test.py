"""files_test.py RELEASE

Builds a release from git's history, and confirms that it writes the files that are kept as its own.
"""

import sys
import tempfile
from pathlib import Path

from history import build, extract, run


def write_files(prefix: Path, programs: Path, folder: Path) -> None:
    """With the Bacon that is installed in `prefix`, into `folder`/files."""
    (folder / "files").mkdir()
    run("bash", "-ec", """
        PATH=$1/bin:$PATH
        bacon "$2/Stored.bc"
        c++ -std=c++17 -I. "$2/stored.cc" gen/Stored.cc $(bacon --ccflags --ldflags) -o stored
        ./stored write files
    """, "-", prefix, programs, folder=folder)


def main(commit: str) -> None:
    kept = Path(__file__).resolve().parent / commit
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        extract(commit, folder)
        run("cmake", "-S", folder, "-B", folder / "build", "-DBUILD_TESTING=OFF")
        build(folder / "build", "all")
        write_files(folder / "build", kept, folder)
        run("diff", "--recursive", kept / "files", folder / "files")


if __name__ == "__main__":
    main(*sys.argv[1:])
