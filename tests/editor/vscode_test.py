"""vscode_test.py [PICTURE.png]

Installs the packed extension in code-server, which is VS Code in a browser, and uses it as a person
would. It needs `code-server` and `chromium` on the PATH. The picture is the manual's.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import quote

from editing import BUILD
from playwright.sync_api import expect, sync_playwright  # type: ignore[import]

PICTURE = sys.argv.pop() if sys.argv[-1].endswith(".png") else None
SETTINGS = {"workbench.startupEditor": "none", "editor.minimap.enabled": False,
            "chat.disableAIFeatures": True, "extensions.autoCheckUpdates": False,
            "workbench.secondarySideBar.defaultVisibility": "hidden", "files.autoSave": "off",
            "editor.stickyScroll.enabled": False, "editor.scrollBeyondLastLine": False,
            "editor.fontFamily": "DejaVu Sans Mono", "bacon.arguments": ["-DGAIN=2"]}
SOURCE = """#include <bacon/ray.bch>

kernel Array2D<float> turn(Array2D<float> a)
{
  SETUP:
    Array2D<float> b[a.cols, a.rows];
  BODY:
    @range [b.rows, b.cols];
    b[$row, $col] = GAIN * a[$col, $row];
    return b;
}

kernel float stripe(Mesh mesh, Ray ray)
{
    return frac(mesh.closest(ray).t);
}
"""


class Extension(unittest.TestCase):
    def open_in_browser(self) -> Any:
        home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        folder = home / "naïve kernels"
        folder.mkdir()
        (folder / "Turn.bc").write_text(SOURCE)
        (home / "data/User").mkdir(parents=True)
        (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
        command = ["code-server", "--user-data-dir", f"{home}/data"]
        # VS Code takes its PATH from a login shell.
        (home / ".profile").write_text(f"PATH={BUILD}/bin:$PATH")
        environment = os.environ | {"HOME": str(home), "EXTENSIONS_GALLERY": "{}"}
        subprocess.run([*command, "--install-extension", f"{BUILD}/share/bacon/editors/bacon.vsix"],
                       env=environment, check=True)
        server = self.enterContext(subprocess.Popen(
            [*command, "--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry",
             "--disable-update-check", "--disable-workspace-trust"],
            env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True))
        self.addCleanup(os.killpg, server.pid, signal.SIGKILL)
        assert server.stdout
        address = next(found[0] for line in server.stdout
                       if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        browser = self.enterContext(sync_playwright()).chromium.launch(
            executable_path="/usr/bin/chromium")
        page = browser.new_page(viewport={"width": 1360, "height": 500})
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(f"{address}/?folder={quote(str(folder))}")
        page.get_by_role("treeitem", name="Turn.bc").dblclick()
        return page

    def test_each_feature(self) -> None:
        page = self.open_in_browser()
        keys = page.keyboard
        text = page.locator(".editor-instance .view-lines").first
        errors = page.locator(".squiggly-error")

        def click(word: str) -> None:
            text.get_by_text(word, exact=True).last.click()

        expect(errors).to_have_count(1)
        expect(text).to_contain_text("vectorise: lanes run along")
        keys.press("Control+b")
        expect(page.locator(".part.sidebar")).to_be_hidden()
        click("frac")
        page.wait_for_timeout(3000)  # VS Code drops the request if its own is still to come.
        keys.press("Control+.")
        expect(page.locator(".action-widget").first).to_contain_text("Write 'fract'")
        if PICTURE:
            page.locator(".part.editor").screenshot(path=PICTURE)
        keys.press("Enter")
        expect(text).to_contain_text("fract(mesh")
        expect(errors).to_have_count(0)

        click("closest")
        keys.press("Control+k")
        keys.press("Control+i")
        expect(page.locator(".monaco-hover:visible")).to_contain_text("Of hits that are equally")

        keys.press("ArrowUp")
        keys.type("\nmesh.", delay=50)
        expect(page.locator(".suggest-widget")).to_contain_text("contains")
        keys.type("occl", delay=200)
        keys.press("Tab")
        keys.type("(ray, ", delay=200)
        expect(page.locator(".parameter-hints-widget .active")).to_have_text("float t_min = 0")
        keys.type("$CO", delay=200)
        expect(page.locator(".suggest-widget .focused")).to_contain_text("$COLS")
        keys.press("Tab")
        expect(text).to_contain_text("mesh.occluded(ray, $COLS)")

        keys.press("Control+Shift+o")
        expect(page.locator(".quick-input-list")).to_contain_text("stripe")
        keys.press("Escape")
        click("Mesh")
        keys.press("F12")
        expect(page.locator(".tab.active")).to_contain_text("mesh.bch")


if __name__ == "__main__":
    unittest.main()
