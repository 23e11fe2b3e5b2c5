"""Runs `bacon --check` on a source, in a folder of its own."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

from message_log import log_messages

BACON = Path(os.environ["BACON_BUILD_DIR"]) / "bin/bacon"
MEMORY_CAP = 4 << 30


def kernel(statements: str) -> str:
    return f"kernel void k(Array<int> a) {{ BODY: @range [1];\n{statements}\n}}\n"


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


class Checking(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check(self, source: str | bytes | None) -> subprocess.CompletedProcess[str]:
        if source is not None:
            data = source.encode() if isinstance(source, str) else source
            (self.folder / "K.bc").write_bytes(data)
        return subprocess.run([BACON, "--check", "K.bc"], cwd=self.folder, capture_output=True,
                              errors="replace", preexec_fn=cap_memory)

    def refuses(self, source: str | bytes | None, place: str, text: str) -> None:
        """Expects exactly one short error."""
        result = self.check(source)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(result.stderr.count("error: "), 1, result.stderr)
        self.assertLess(len(result.stderr), 1000)
        self.assertTrue(result.stderr.startswith(place), result.stderr)
        self.assertIn(text, result.stderr)
        log_messages(result.stderr)

    def accepts(self, source: str | bytes) -> None:
        result = self.check(source)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
