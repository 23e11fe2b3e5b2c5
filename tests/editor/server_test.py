"""Messages as the text changes, and how the server copes with files, crashes and bad requests."""

import asyncio
import json
import os
import signal
import subprocess
import unittest
from pathlib import Path

from editing import BACON, SOURCE, Editing, kernel
from lsprotocol import types  # type: ignore[import]
from pygls.exceptions import JsonRpcException  # type: ignore[import]

TRACER = (SOURCE / "examples/scene_tracer/SceneTracer.bc").read_text()
# Clang would work on this for hours.
ENDLESS = kernel("a[0, 0] = T40();", "template <class, class> struct Pair {}; using T0 = int;" +
                 "".join(f"using T{n + 1} = Pair<T{n}, T{n}>;" for n in range(40)))


class Messages(Editing):
    async def marked(self, name: str = "K.bc") -> list[str]:
        return [self.text_in(self.texts[name], each.range) for each in await self.messages(name)]

    async def test_they_follow_the_edits(self) -> None:
        self.write(kernel("a[$row, $col] = gain;"))
        [error] = await self.messages()
        self.assertEqual((error.message, error.severity),
                         ("use of undeclared identifier 'gain'", 1))
        self.write(kernel("a[0, 0] += 1;"))
        [warning] = await self.messages()
        self.assertEqual(warning.severity, 2)
        self.assertIn("updates will be lost", warning.message)
        self.write(kernel("a[$row, $col] = 1;"))
        self.assertEqual(await self.messages(), [])
        self.assertEqual(self.published[-1].version, 3)
        self.assertEqual(list(self.folder.iterdir()), [])

    async def test_columns_in_each_encoding_and_line_ending(self) -> None:
        for offered, chosen in ((None, "utf-16"), (["utf-7", "utf-8", "utf-16"], "utf-8"),
                                (["utf-32"], "utf-32")):
            await self.start(encodings=offered)
            self.assertEqual(self.encoding, chosen)
            for mark, ending in (("", "\n"), ("\ufeff", "\r\n"), ("", "\r")):
                text = mark + kernel("\t/* 🥓é */ float größe = añejo;", "int f = /* 🥓 */ first;")
                self.write(text.replace("\n", ending))
                self.assertEqual(await self.marked(), ["first", "añejo"])
                self.assertEqual(await self.hover(self.texts["K.bc"].replace("öße", "ö‸ße")),
                                 "float größe")
                self.write(self.texts["K.bc"].replace("añejo", "🥓"))
                self.write(self.texts["K.bc"].replace("= 🥓", "= other"))
                self.assertEqual(await self.marked(), ["first", "other"])

    async def test_a_note_points_to_its_place(self) -> None:
        self.write(kernel("int twin;\nfloat twin;"))
        [error] = await self.messages()
        [note] = error.related_information
        self.assertEqual((note.location.range.start.line, error.range.start.line), (5, 6))

    async def test_an_include_is_read_from_the_editor_or_else_the_disk(self) -> None:
        part = self.folder / "sub/pärt.bch"
        self.write(kernel("a[$y, $x] = gain();", 'using Real = float;\n#include "sub/pärt.bch"'))
        self.assertEqual(await self.marked(), ["sub/pärt.bch"])

        part.parent.mkdir()
        part.write_text("\ufeffReal gain() { return wrong; }\r\n")
        await self.until(lambda: self.shown("sub/pärt.bch"))
        self.assertEqual(self.shown("sub/pärt.bch")[0].range.start.character, 21)
        [error] = await self.messages()
        self.assertEqual(error.message, "in pärt.bch:1: use of undeclared identifier 'wrong'")
        self.assertEqual(error.range.start.line, 1)

        # Alone it would lack `Real`.
        self.write("Real gain() { return 2; }\n", "sub/pärt.bch")
        self.assertEqual((await self.messages(), await self.messages("sub/pärt.bch")), ([], []))
        self.write("Real loss() { return 2; }\n", "sub/pärt.bch")
        self.assertEqual(await self.marked(), ["gain"])
        self.close("sub/pärt.bch")
        self.assertIn("wrong", (await self.messages())[0].message)

        self.close("K.bc")
        await self.until(lambda: not self.shown() and not self.shown("sub/pärt.bch"))

    async def test_options_and_documents_with_no_file(self) -> None:
        (self.folder / "include").mkdir()
        (self.folder / "include/gain.bch").write_text("constexpr float gain = GAIN;")
        await self.start("-Iinclude", "-DGAIN=2", "--stdio")
        self.write(kernel("a[$y, $x] = gain + loss;", "#include <gain.bch>"), "untitled:Untitled-1")
        self.assertEqual(await self.marked("untitled:Untitled-1"), ["loss"])

    async def test_hints_are_the_explanation(self) -> None:
        text = kernel("float x = a[$col, $row]; // 🥓\r\n    b[$row, $col] = exp(x);",
                      parameters="Array2D<float> a, Array2D<float> b")
        (self.folder / "K.bc").write_bytes(text.encode())
        explained = subprocess.check_output([BACON, "--check", "--explain", "K.bc"],
                                            cwd=self.folder, text=True).splitlines()[1:]
        self.write(text + "kernel void broken() { what; }")
        hints = await self.hints()
        self.assertGreater(len(hints), 2)
        self.assertCountEqual([f"K.bc:{hint.position.line + 1}: {hint.label}" for hint in hints],
                              explained)
        self.assertTrue(all(text[self.index(text, hint.position)] in "\r\n" for hint in hints))


class Mishaps(Editing):
    def children(self) -> list[int]:
        tasks = Path(f"/proc/{self.client._server.pid}/task").glob("*/children")
        return [int(child) for task in tasks for child in task.read_text().split()]

    def kilobytes(self) -> int:
        status = Path(f"/proc/{self.client._server.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0])

    async def test_a_crash_is_reported_and_survived(self) -> None:
        self.write(ENDLESS)
        await self.until(self.children)
        os.kill(self.children()[0], signal.SIGSEGV)
        [error] = await self.messages()
        self.assertIn("'Segmentation fault'; this is a bug in Bacon", error.message)
        self.write(kernel(""))
        self.assertEqual(await self.messages(), [])

    async def test_a_limit_is_reported_at_its_place(self) -> None:
        self.write(ENDLESS)
        [error] = await self.messages()
        self.assertIn("over the limit", error.message)
        self.assertEqual(error.range.start.line, 5)

    async def test_stale_work_is_dropped(self) -> None:
        self.write(ENDLESS)
        hints = asyncio.ensure_future(self.hints())
        await self.until(self.children)
        [stale] = self.children()
        self.write(kernel("late;"))
        with self.assertRaises(JsonRpcException) as refusal:
            await hints
        self.assertEqual(refusal.exception.code, types.LSPErrorCodes.ContentModified)
        self.assertNotIn(stale, self.children())
        await self.messages()
        self.assertEqual([each.version for each in self.published], [2])

    async def test_a_request_is_cancelled(self) -> None:
        self.write(ENDLESS)
        hints = asyncio.ensure_future(self.client.protocol.send_request_async(
            types.TEXT_DOCUMENT_INLAY_HINT,
            types.InlayHintParams(self.document("K.bc"), self.whole("K.bc")), msg_id="slow"))
        await self.until(self.children)
        self.client.cancel_request(types.CancelParams("slow"))
        with self.assertRaises(JsonRpcException) as refusal:
            await hints
        self.assertEqual(refusal.exception.code, types.LSPErrorCodes.RequestCancelled)

    async def test_many_requests_at_once_are_all_answered(self) -> None:
        hovers = [self.hover(kernel(f"int v{n} = 0; ‸v{n};")) for n in range(10)]
        self.assertEqual(await asyncio.gather(*hovers), [f"int v{n}" for n in range(10)])

    async def test_memory_is_flat_over_a_thousand_edits(self) -> None:
        used = []
        for edit in range(1100):
            self.write(TRACER.replace("ratio * ratio", f"ratio * ratio{edit}"))
            if edit % 100 == 99:
                self.assertIn(f"'ratio{edit}'", (await self.messages())[0].message)
                used.append(self.kilobytes())
        self.assertLess(max(used) - used[0], 1000)
        self.assertEqual(self.children(), [])


class Protocol(unittest.TestCase):
    def exchange(self, *messages: object) -> tuple[int, list[int | None]]:
        """The exit status, and the code of the error in each answer."""
        bodies = [each if isinstance(each, bytes) else json.dumps(each).encode()
                  for each in messages]
        done = subprocess.run([BACON, "lsp"], capture_output=True, input=b"".join(
            b"content-length: %d\r\nContent-Type: x\r\n\r\n%s" % (len(body), body)
            for body in bodies))
        answers = [json.loads(part.split(b"\r\n\r\n")[1])
                   for part in done.stdout.split(b"Content-Length")[1:]]
        return done.returncode, [answer.get("error", {}).get("code")
                                 for answer in answers if "id" in answer]

    def test_each_bad_request_gets_its_error(self) -> None:
        def request(method: str, **parameters: object) -> object:
            return {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}

        closed = {"textDocument": {"uri": "file:///K.bc"}, "position": {"line": 0, "character": 0}}
        self.assertEqual(self.exchange(
            request("textDocument/hover"), request("initialize"), b"{", request("what"),
            request("textDocument/hover"), request("textDocument/hover", **closed),
            {"method": "textDocument/didChange", "params": 3}, request("shutdown"),
            request("textDocument/hover"), {"method": "exit"},
        ), (0, [-32002, None, -32700, -32601, -32602, -32602, None, -32600]))

    def test_leaving_without_shutdown_is_a_failure(self) -> None:
        self.assertEqual(self.exchange({"method": "exit"}), (1, []))
        self.assertEqual(self.exchange(), (1, []))


if __name__ == "__main__":
    unittest.main()
