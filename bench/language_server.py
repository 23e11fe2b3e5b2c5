"""How soon `bacon lsp` answers on the scene tracer, and what it keeps."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from overheads import BENCH, MEGABYTE, Figure

TRACER = BENCH.parent / "examples/scene_tracer/SceneTracer.bc"
ROUNDS = 5


class Editor:
    """A client with no more in it than the timings need."""

    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        assert server.stdin and server.stdout
        self.to_server, self.from_server = server.stdin, server.stdout
        self.version = 0
        self.request("initialize", capabilities={})
        self.send(method="textDocument/didOpen",
                  params={"textDocument": self.document() | {"text": TRACER.read_text()}})

    def document(self) -> dict[str, object]:
        return {"uri": TRACER.as_uri(), "version": self.version}

    def send(self, **message: object) -> None:
        body = json.dumps(message).encode()
        self.to_server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.to_server.flush()

    def receive(self, is_wanted: Callable[[Any], object]) -> Any:
        while True:
            length = int(self.from_server.readline().split()[1])
            self.from_server.readline()
            if is_wanted(message := json.loads(self.from_server.read(length))):
                return message

    def request(self, method: str, **parameters: object) -> Any:
        self.send(id=1, method=method, params=parameters)
        return self.receive(lambda message: "id" in message)["result"]

    def edit(self, text: str) -> None:
        self.version += 1
        self.send(method="textDocument/didChange",
                  params={"textDocument": self.document(), "contentChanges": [{"text": text}]})

    def messages(self) -> Any:
        published = self.receive(lambda each: each.get("params", {}).get("version") == self.version)
        return published["params"]["diagnostics"]

    def ask_after(self, method: str, start: str) -> Any:
        *above, line = start.split("\n")
        return self.request(f"textDocument/{method}", textDocument=self.document(),
                            position={"line": len(above), "character": len(line)})


def language_server(build: Path) -> Iterator[Figure]:
    text = TRACER.read_text()
    start = text[:text.index("closest(ray)")]
    unfinished = start + text[len(start) + len("closest(ray);"):]
    cases: dict[str, tuple[str, Callable[[Editor], object]]] = {
        "messages after an edit that is right": (text, lambda editor: editor.messages() == []),
        "messages after one that is wrong": (text.replace("6f *", "6f * y *"), Editor.messages),
        "hover on a method": (text, lambda editor: editor.ask_after("hover", start)),
        "hover on a type": (text, lambda editor: editor.ask_after(
            "hover", text[:text.index("Environment sky")])),
        "completion of members": (unfinished, lambda editor: editor.ask_after(
            "completion", start)["items"]),
        "completion of names": (unfinished, lambda editor: editor.ask_after(
            "completion", start.removesuffix("scene."))["items"]),
    }
    command: list[str | Path] = [build / "bin/bacon", "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server)
        for title, (edited, ask) in cases.items():
            seconds = []
            for _ in range(ROUNDS):
                begun = time.perf_counter()
                editor.edit(edited)
                assert ask(editor), title
                seconds.append(time.perf_counter() - begun)
            yield Figure(f"the scene tracer in an editor: {title}", median(seconds), " s")

        def megabytes() -> float:
            status = Path(f"/proc/{server.pid}/status").read_text()
            return int(status.split("VmRSS:")[1].split()[0]) * 1024 / MEGABYTE

        before = megabytes()
        for edit in range(1000):
            editor.edit(text.replace("ratio * ratio", f"ratio * wrong_{edit}"))
            if edit % 10 == 9:
                editor.messages()
        yield Figure(f"the server's memory after 1,000 edits, over the {before:.0f} MB before",
                     megabytes() / before, "x")
