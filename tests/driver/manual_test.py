"""The manual as a whole: its links, and its agreement with `--help` and the man page."""

import re
import unittest
from pathlib import Path

from workspace import SOURCE, Workspace

README = SOURCE / "README.md"
PAGES = sorted((SOURCE / "docs").glob("*.md"))


def prose_of(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links_of(page: Path) -> list[tuple[Path, str]]:
    """Each file, and the anchor in it if there is one."""
    text = re.sub(r"`[^`]*`", "", prose_of(page))
    links = re.findall(r'(?:\]\(|<img src=")([^)"#]*)#?([^)"]*)', text)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in links]


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def settings_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])--[a-z]+|BACON_[A-Z_]+", text))


class Manual(Workspace):
    def test_every_link_leads_somewhere(self) -> None:
        for page in [README, SOURCE / "bench/README.md", *PAGES]:
            for file, anchor in links_of(page):
                with self.subTest(page=page.name, file=file, anchor=anchor):
                    self.assertTrue(file.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(file))

    def test_the_readme_lists_every_page(self) -> None:
        self.assertEqual(set(PAGES) - {file for file, _ in links_of(README)}, set())

    def test_the_summaries_of_the_command_line_are_whole(self) -> None:
        described = settings_in((SOURCE / "docs/command-line.md").read_text())
        self.assertIn("--exact", described)
        self.assertEqual(settings_in(self.shell("bacon --help")), described)
        man_page = (SOURCE / "docs/bacon.1").read_text().replace("\\-", "-")
        self.assertEqual(settings_in(man_page), described)


if __name__ == "__main__":
    unittest.main()
