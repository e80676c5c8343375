"""An editor that damages a model, and asks the real server process about random places in it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from queue import Empty, Queue
from random import Random
from tempfile import TemporaryFile
from threading import Thread
from typing import Any

from obligato.core.edits import edits_between
from obligato.core.source import Source, Span
from obligato.lsp.positions import Positions
from tests.fuzzing.mutations import mutated

Json = dict[str, Any]
PATIENCE_SECONDS = 120
REFUSED_RENAME = ("textDocument/rename", -32602)
AT_A_PLACE = ["completion", "hover", "signatureHelp", "definition", "references", "documentHighlight", "prepareRename"]
AT_A_PLACE += ["rename", "prepareTypeHierarchy", "onTypeFormatting", "inlineCompletion"]
OTHERS = ["codeAction", "inlayHint", "semanticTokens/range", "semanticTokens/full", "formatting", "documentSymbol"]
OTHERS += ["foldingRange", "codeLens"]
METHODS = [f"textDocument/{name}" for name in AT_A_PLACE + OTHERS] + ["obligato/goal", "obligato/trace"]
METHODS += ["workspace/symbol"]
FOLLOW_UPS = {
    "textDocument/completion": ["completionItem/resolve"],
    "textDocument/codeAction": ["codeAction/resolve"],
    "textDocument/prepareTypeHierarchy": ["typeHierarchy/supertypes", "typeHierarchy/subtypes"],
}
CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "completion": {"completionItem": {"snippetSupport": True}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
    "experimental": {"obligato": {"status": True}},
}


class Silence(Exception):
    """The server hangs, or has gone."""


class Session:
    def __init__(self, seconds: float = 0.5) -> None:
        self.log, self.inbox = TemporaryFile("a+b"), Queue[bytes]()  # noqa: SIM115
        command = [sys.executable, "-m", "obligato", "lsp", "--jobs", "1", "--timeout", str(seconds), "--no-cache"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log)
        self.requests, self.logged = 0, 0
        self.faults: list[str] = []
        self.latest: dict[tuple[str, str], Json] = {}
        """Notifications, by method and document."""
        self.answered: set[str] = set()
        """The methods that have had an answer with something in it."""
        Thread(target=self.listen, daemon=True).start()
        self.ask("initialize", {"capabilities": CAPABILITIES})

    def close(self) -> None:
        self.server.kill()
        self.server.wait()
        self.log.close()

    def listen(self) -> None:
        while header := self.server.stdout.readline():
            while self.server.stdout.readline().strip():
                pass
            self.inbox.put(self.server.stdout.read(int(header.split()[1])))
        self.inbox.put(b"")

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Json:
        try:
            message = json.loads(self.inbox.get(timeout=PATIENCE_SECONDS))
        except (Empty, ValueError):
            raise Silence from None
        if "method" in message and "id" in message:
            self.send(id=message["id"], result=None)
        elif "uri" in message.get("params", {}):
            self.latest[message["method"], message["params"]["uri"]] = message["params"]
        # This also fails on half of a surrogate pair, which strict clients refuse.
        if b"fault in Obligato" in json.dumps(message, ensure_ascii=False).encode():
            self.faults.append(str(message)[:500])
        return message

    def ask(self, method: str, params: Json) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        while "method" in (message := self.receive()) or message["id"] != self.requests:
            pass
        if "error" in message and (method, message["error"]["code"]) != REFUSED_RENAME:
            self.faults.append(f"{method} {params}: {message['error']['message']}")
        self.answered |= {method} if message.get("result") else set()
        return message.get("result")

    def open(self, uri: str, text: str) -> None:
        document = {"uri": uri, "languageId": "", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def verified(self, uri: str, version: int = 0) -> Json:
        """The status, once there is every verdict."""
        while True:
            status = self.latest.get(("obligato/status", uri), {})
            if (status.get("version"), status.get("state")) == (version, "done"):
                return status
            self.receive()

    def new_faults(self) -> list[str]:
        self.log.seek(self.logged)
        self.logged += len(log := self.log.read())
        faults, self.faults = [log.decode(errors="replace")] if b"Traceback" in log else self.faults, []
        return faults

    def question(self, uri: str, source: Source, near: int, random: Random) -> None:
        """Every kind of request, half of them near the damage."""
        for method in METHODS:
            start = random.choice((random.randint(0, len(source.text)), max(0, near + random.randint(-3, 10))))
            extent = range_of(source, Span(start, start + random.choice((0, 0, 5, 300))))
            extent["end"]["line"] += random.choice((0,) * 9 + (10_000,))
            context = {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1, "isRetrigger": False}
            params = {"textDocument": {"uri": uri}, "position": extent["start"], "range": extent, "context": context}
            params |= {"options": {"tabSize": 2, "insertSpaces": True}, "ch": " ", "query": random.choice("aeé(")}
            result = self.ask(method, params | {"newName": random.choice(("fresh", "fresh", "x", "end", "", "é 1"))})
            items = result["items"] if isinstance(result, dict) and "items" in result else result
            for follow_up in FOLLOW_UPS.get(method, ()) if items else ():
                item = random.choice(items)
                self.ask(follow_up, item if follow_up.endswith("resolve") else {"item": item})

    def edit(self, path: Path, text: str, rounds: int, random: Random, proving: float = 0) -> Iterator[str]:
        """Each text, after the questions about it. For a share of them, it waits for the verdicts first."""
        uri, source = path.as_uri(), Source(str(path), text)
        self.open(uri, text)
        for version in range(1, rounds + 1):
            new = Source(source.path, mutated(random.choice((text, text, source.text)), random))
            edits = edits_between(source, new)
            changes = [{"range": range_of(source, place.span), "text": piece} for place, piece in reversed(edits)]
            params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
            self.send(method="textDocument/didChange", params=params)
            source = new
            if random.random() < proving:
                self.verified(uri, version)
            self.question(uri, source, random.choice(edits).location.span.start if edits else 0, random)
            yield source.text
        self.send(method="textDocument/didClose", params={"textDocument": {"uri": uri}})


def range_of(source: Source, span: Span) -> Json:
    start, end = (Positions("utf-16").position(source, min(offset, len(source.text))) for offset in span)
    return {name: {"line": at.line, "character": at.character} for name, at in (("start", start), ("end", end))}
