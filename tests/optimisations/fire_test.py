"""Checks that each optimisation fires on a kernel that needs it.

NAME.bc is compiled as usual, and again with --disable=NAME. Each `// with: PATTERN` in it must
match only the first time, and each `// without: PATTERN` only the second. They are searched for in
the generated code, and in what any `// flags:` make the compiler print. After `// disassemble`, the
code is the processor's instructions.
"""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
BACON = Path(os.environ["BACON_BUILD_DIR"]) / "bin/bacon"


def instructions_of(generated: Path) -> str:
    compiled = generated.with_suffix(".o")
    subprocess.run(["c++", "-std=c++17", f"-I{BACON.parents[1]}/include", "-c", generated, "-o",
                    compiled], check=True)
    return subprocess.check_output(["objdump", "-d", compiled], text=True)


def output_of(source: Path, *flags: str) -> str:
    with TemporaryDirectory() as folder:
        done = subprocess.run([BACON, "--verify", *flags, "-o", folder, source.name], cwd=HERE,
                              check=True, capture_output=True, text=True)
        generated = Path(folder) / f"{source.stem}.cc"
        is_machine_code = "// disassemble" in source.read_text()
        code = instructions_of(generated) if is_machine_code else generated.read_text()
    return done.stdout + done.stderr + code


def flaws_of(name: str) -> list[str]:
    source = HERE / f"{name}.bc"
    text = source.read_text() if source.exists() else ""
    expectations = re.findall(r"^// (with|without): (.*)", text, re.MULTILINE)
    if not expectations:
        return [f"{name}.bc does not say what the optimisation does"]
    if "// disassemble" in text and platform.machine() != "x86_64":
        return []
    flags = " ".join(re.findall(r"^// flags: (.*)", text, re.MULTILINE)).split()
    outputs = {"with": output_of(source, *flags),
               "without": output_of(source, *flags, f"--disable={name}")}
    return [f"{name}.bc: '{pattern}' is {'missing' if case == wanted else 'there'} {case} it"
            for wanted, pattern in expectations for case, output in outputs.items()
            if bool(re.search(pattern, output, re.MULTILINE)) != (case == wanted)]


def main() -> int:
    table = (HERE.parents[1] / "compiler/optimisations.def").read_text()
    names = re.findall(r"^OPTIMISATION\((\w+)\)", table, re.MULTILINE)
    flaws = [flaw for name in names for flaw in flaws_of(name)]
    flaws += [f"{file.name} names no optimisation" for file in HERE.glob("*.bc")
              if file.stem not in names]
    print(*flaws, sep="\n")
    return 1 if flaws else 0


if __name__ == "__main__":
    sys.exit(main())
