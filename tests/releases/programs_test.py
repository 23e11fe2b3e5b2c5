"""programs_test.py changed|all language|examples|manual RELEASE

Runs a release's programs, as they were, with today's compiler and runtime.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from changes import Changes, read
from history import BUILD, SOURCE, build, extract, run

sys.path.append(str(SOURCE / "tests/driver"))
from docs_test import blocks_of  # noqa: E402

EXAMPLES_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Examples CXX)
set(CMAKE_CXX_STANDARD 20)
find_package(Bacon REQUIRED)
enable_testing()
include(cmake/Testing.cmake)
add_subdirectory(examples)
"""

# Language tests that only expect an error for something that now works.
LIFTED_REFUSALS = {"oracle_of_a_group.bc", "bad_shapes.bc", "left_out_of_cxx.bc", "sections.bc"}


class Release:
    def __init__(self, folder: Path, runs_all: bool) -> None:
        self.folder = folder
        self.runs_all = runs_all
        self.changes = Changes(folder)

    def choose(self, kind: str, paths: list[Path], differs: Callable[[Path], bool]) -> list[Path]:
        if not paths:
            sys.exit(f"FAILED: the release has no {kind}")
        chosen = sorted(path for path in paths if self.runs_all or differs(path))
        print(f"Running {len(chosen)} of the release's {len(paths)} {kind}.")
        if len(chosen) < len(paths):
            print("The rest are the same today, with all that they include, so today's tests "
                  "run them. A long test runs them all.")
        for path in chosen:
            print(" ", path.relative_to(self.folder))
        return chosen

    def run_language(self) -> None:
        tests = self.folder / "tests/language"
        files = [file for file in tests.rglob("*.bc")
                 if (self.runs_all or not file.is_relative_to(tests / "long"))
                 and file.name not in LIFTED_REFUSALS]
        for file in self.choose("language tests", files, lambda file: self.changes.touch([file])):
            run(BUILD / "tests/language_test", "--allow-new-warnings", file)

    def run_examples(self) -> None:
        examples = [test.parent for test in self.folder.glob("examples/*/test.cc")]
        recipe = self.folder / "examples/CMakeLists.txt"
        todays_lines = (self.changes.today(recipe) or "").splitlines()
        lost_lines = [line for line in read(recipe).splitlines()
                      if line not in todays_lines and not line.startswith("#")]

        def is_about(line: str, example: Path) -> bool:
            return example.name in line or not any(other.name in line for other in examples)

        def differs(example: Path) -> bool:
            sources = self.changes.sources_in(example) + list(example.parent.glob("common/*.cc"))
            return self.changes.touch(sources) or any(is_about(x, example) for x in lost_lines)

        names = [example.name for example in self.choose("examples", examples, differs)]
        if not names:
            return
        (self.folder / "CMakeLists.txt").write_text(EXAMPLES_PROJECT)
        prefix, out = self.folder / "today", self.folder / "out"
        run("cmake", "--install", BUILD, "--prefix", prefix)
        run("cmake", "-S", self.folder, "-B", out, f"-DCMAKE_PREFIX_PATH={prefix}",
            "-DCMAKE_BUILD_TYPE=Release")
        (out / "cache").symlink_to(BUILD / "cache" if (BUILD / "cache").is_dir() else out)
        build(out, *names, *(f"{name}_test" for name in names))
        run("ctest", "--test-dir", out, "--output-on-failure", "--no-tests=error",
            "--tests-regex", f"^({'|'.join(names)})(_test|/)")

    def run_manual(self) -> None:
        def differs(page: Path) -> bool:
            """Its prose is not run, so only its blocks count."""
            then, now = ([(block.language, block.name, block.code) for block in blocks_of(text)]
                         for text in (read(page), self.changes.today(page) or ""))
            used = [file for _, _, code in then for file in self.changes.named_in(code)]
            return bool(then) and (then != now or self.changes.touch(used))

        pages = [self.folder / "README.md", *self.folder.glob("docs/*.md")]
        for page in self.choose("pages", pages, differs):
            run(sys.executable, "-B", SOURCE / "tests/driver/docs_test.py", page,
                "--of-release", self.folder)


def main(extent: str, part: str, commit: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        extract(commit, Path(scratch), "README.md", "docs", "examples", "tests/language",
                "tests/under_oclgrind.sh", "cmake/Testing.cmake")
        release = Release(Path(scratch), extent == "all")
        {"language": release.run_language, "examples": release.run_examples,
         "manual": release.run_manual}[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
