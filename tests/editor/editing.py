"""What the server's tests share: pytest-lsp's client, with the texts that an editor would hold."""

import asyncio
import os
import re
import tempfile
import unittest
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest_lsp  # type: ignore[import]
from lsprotocol import types  # type: ignore[import]

BUILD = Path(os.environ["BACON_BUILD_DIR"])
SOURCE = Path(__file__).resolve().parents[2]
BACON = BUILD / "bin/bacon"
CURSOR = "‸"
PATIENCE = 120
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def lines_of(text: str) -> list[str]:
    return re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)


def kernel(statements: str, before: str = "", parameters: str = "Array2D<float> a") -> str:
    return (f"{before}\nkernel void k({parameters})\n{{\n  BODY:\n    @range [2, 2];\n"
            f"    {statements}\n}}\n")


class Editing(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        # The client warns of any answer that its capabilities do not allow.
        warnings.simplefilter("error", pytest_lsp.LspSpecificationWarning)
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.folder = scratch / "naïve 100% #1"
        self.folder.mkdir()
        await self.start()

    async def start(self, *flags: str, editor: str = "visual-studio-code",
                    encodings: list[str] | None = None) -> None:
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.published: list[Any] = []
        self.client = pytest_lsp.make_test_lsp_client()
        self.client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = (
            self.published.append)
        await self.client.start_io(str(BACON), "lsp", *flags, cwd=self.folder)
        self.addAsyncCleanup(self.stop, self.client)
        capabilities = (pytest_lsp.client_capabilities(editor) if editor
                        else types.ClientCapabilities())
        capabilities.general = types.GeneralClientCapabilities(position_encodings=encodings)
        greeting = await self.client.initialize_session(types.InitializeParams(capabilities))
        self.encoding = greeting.capabilities.position_encoding

    async def stop(self, client: Any) -> None:
        await client.shutdown_session()
        await client.stop()
        self.assertEqual(client._server.returncode, 0)

    def uri(self, name: str) -> str:
        return name if ":" in name else (self.folder / name).as_uri()

    def document(self, name: str) -> Any:
        return types.TextDocumentIdentifier(self.uri(name))

    def position(self, text: str, index: int) -> Any:
        *above, line = lines_of(text[:index])
        codec, unit = CODECS[self.encoding]
        return types.Position(len(above), len(line.encode(codec)) // unit)

    def index(self, text: str, position: Any) -> int:
        lines = lines_of(text) + [""]
        codec, unit = CODECS[self.encoding]
        before = lines[position.line].encode(codec)[:position.character * unit].decode(codec)
        return sum(map(len, lines[:position.line])) + len(before)

    def text_in(self, text: str, span: Any) -> str:
        return text[self.index(text, span.start):self.index(text, span.end)]

    def write(self, text: str, name: str = "K.bc") -> None:
        """Opens the document, or sends only what differs, as editors do. Nothing is saved."""
        old, self.texts[name] = self.texts.get(name), text
        version = self.versions[name] = self.versions.get(name, 0) + 1
        if old is None:
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(
                types.TextDocumentItem(self.uri(name), "bacon", version, text)))
            return
        first = len(os.path.commonprefix([old, text]).rstrip("\r"))
        kept = len(os.path.commonprefix([old[first:][::-1], text[first:][::-1]]).rstrip("\n"))
        span = types.Range(self.position(old, first), self.position(old, len(old) - kept))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(
            types.VersionedTextDocumentIdentifier(version, self.uri(name)),
            [types.TextDocumentContentChangePartial(span, text[first:len(text) - kept])]))

    def close(self, name: str) -> None:
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def whole(self, name: str) -> Any:
        return types.Range(types.Position(0, 0), types.Position(len(lines_of(self.texts[name])), 0))

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.005)

    async def hints(self, name: str = "K.bc") -> Any:
        return await self.client.text_document_inlay_hint_async(
            types.InlayHintParams(self.document(name), self.whole(name)))

    def shown(self, name: str = "K.bc") -> list[Any]:
        """The messages that the editor has for the file now."""
        latest = [each for each in self.published if each.uri == self.uri(name)][-1:]
        return [diagnostic for each in latest for diagnostic in each.diagnostics]

    async def messages(self, name: str = "K.bc") -> list[Any]:
        """Once the check has ended, which the hints wait for."""
        await self.hints(name)
        return self.shown(name)

    async def actions(self, name: str = "K.bc", span: Any = None) -> Any:
        return await self.client.text_document_code_action_async(types.CodeActionParams(
            self.document(name), span or self.whole(name), types.CodeActionContext([])))

    def edited(self, text: str, edits: list[Any]) -> str:
        places = [(self.index(text, edit.range.start), self.index(text, edit.range.end), order,
                   edit.new_text) for order, edit in enumerate(edits)]
        limit = len(text)
        for begin, end, _, new_text in sorted(places, reverse=True):
            self.assertLessEqual(end, limit, "edits overlap")
            text, limit = text[:begin] + new_text + text[end:], begin
        return text

    def at_cursor(self, text: str, name: str) -> tuple[Any, Any]:
        self.write(text.replace(CURSOR, ""), name)
        return self.document(name), self.position(text, text.index(CURSOR))

    async def hover(self, text: str, name: str = "K.bc") -> str | None:
        found = await self.client.text_document_hover_async(
            types.HoverParams(*self.at_cursor(text, name)))
        return re.sub("```bacon\n|\n```", "", str(found.contents.value)) if found else None

    async def definition(self, text: str, name: str = "K.bc") -> Any:
        return await self.client.text_document_definition_async(
            types.DefinitionParams(*self.at_cursor(text, name)))

    async def completions(self, text: str, name: str = "K.bc") -> dict[str, Any]:
        found = await self.client.text_document_completion_async(
            types.CompletionParams(*self.at_cursor(text, name)))
        return {item.label: item for item in found.items}

    async def signatures(self, text: str, name: str = "K.bc") -> Any:
        return await self.client.text_document_signature_help_async(
            types.SignatureHelpParams(*self.at_cursor(text, name)))

    async def outline(self, text: str, name: str = "K.bc") -> Any:
        self.write(text, name)
        return await self.client.text_document_document_symbol_async(
            types.DocumentSymbolParams(self.document(name)))
