"""Neovim, with only the manual's line, starts the server and is given messages and answers."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from editing import BUILD, PATIENCE, kernel

SCRIPT = f"""
vim.wait({PATIENCE * 1000}, function() return #vim.diagnostic.get(0) > 0 end)
local error = vim.diagnostic.get(0)[1]
local _, hover = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', {{
  textDocument = {{ uri = vim.uri_from_bufnr(0) }}, position = {{ line = 5, character = 4 }},
}}, {PATIENCE * 1000}))
local line = vim.fn.getline(error.lnum + 1)
io.write(vim.fn.json_encode({{
  line:sub(error.col + 1, error.end_col), hover.result.contents.value, vim.b.current_syntax,
}}))
"""


class Neovim(unittest.TestCase):
    def test_a_file_is_opened(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="é ")))
        (folder / "K.bc").write_text(kernel("a[0, 0] = /* 🥓 */ frac(1.5f);"))
        (folder / "check.lua").write_text(SCRIPT)
        (folder / "init.vim").write_text(f"set runtimepath+={BUILD}/share/bacon/editors/vim")
        homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "DATA", "STATE", "CONFIG")}
        done = subprocess.run(
            ["nvim", "--headless", "-u", "init.vim", "K.bc", "-c", "luafile check.lua", "-c", "qa"],
            cwd=folder, env=os.environ | homes | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"},
            capture_output=True, text=True, stdin=subprocess.DEVNULL)
        self.assertEqual(done.stderr, "")
        self.assertEqual(json.loads(done.stdout),
                         ["frac", "```bacon\nArray2D<float> a\n```", "bacon"])


if __name__ == "__main__":
    unittest.main()
