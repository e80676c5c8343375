"""A bare client of the language server, which adds next to nothing to the times that it takes."""

import json
import queue
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

CAPABILITIES = {
    "general": {"positionEncodings": ["utf-32"]},
    "textDocument": {"completion": {"completionItem": {"snippetSupport": True}}},
}
PATIENCE_SECONDS = 900


class Client:
    def __init__(self, folder, *flags, verifies_workspace=False):
        command = [sys.executable, "-m", "obligato", "lsp", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.inbox, self.ids, self.texts, self.versions, self.statuses = queue.Queue(), count(1), {}, {}, {}
        threading.Thread(target=self.listen, daemon=True).start()
        own = {"status": True, "synced": verifies_workspace, "workspace": verifies_workspace}
        capabilities = CAPABILITIES | {"experimental": {"obligato": own}}
        self.ask("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": capabilities})
        self.send("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.ask("shutdown", None)
        self.send("exit", None)
        self.process.wait()

    def listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            body = self.process.stdout.read(int(header.split(b":")[1]))
            self.inbox.put((time.monotonic(), body))
        self.inbox.put((0, "the server has ended"))

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def until(self, is_wanted):
        """The first such message, with the time at which it came."""
        while True:
            came, body = self.inbox.get(timeout=PATIENCE_SECONDS)
            message = json.loads(body)
            if message.get("method") == "obligato/status":
                self.statuses[message["params"]["uri"]] = message["params"]
            elif message.get("method") == "obligato/workspace":
                for uri in message["params"]["outdated"]:
                    self.statuses.pop(uri, None)
            if is_wanted(message):
                return came, message

    def request(self, method, params):
        """Gives a test for its answer."""
        self.send(method, params, id=(number := next(self.ids)))
        return lambda message: message.get("id") == number and "method" not in message

    def ask(self, method, params):
        return self.until(self.request(method, params))

    def open(self, path):
        uri = path.as_uri()
        self.texts[uri], self.versions[uri] = path.read_text("utf-8"), 1
        item = {"uri": uri, "languageId": "eventb", "version": 1, "text": self.texts[uri]}
        self.send("textDocument/didOpen", {"textDocument": item})
        return uri

    def position(self, uri, offset):
        text = self.texts[uri]
        return {"line": text.count("\n", 0, offset), "character": offset - text.rfind("\n", 0, offset) - 1}

    def at(self, uri, offset):
        return {"textDocument": {"uri": uri}, "position": self.position(uri, offset)}

    def edit(self, uri, start, end, text):
        """Gives the time at which it was sent."""
        change = {"range": {"start": self.position(uri, start), "end": self.position(uri, end)}, "text": text}
        self.texts[uri] = self.texts[uri][:start] + text + self.texts[uri][end:]
        self.versions[uri] += 1
        document, sent = {"uri": uri, "version": self.versions[uri]}, time.monotonic()
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        return sent

    def diagnosed(self, uri):
        def is_wanted(message):
            params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return (params.get("uri"), params.get("version")) == (uri, self.versions[uri])

        return is_wanted

    def until_each(self, uris, is_reached):
        """The time by which each has had such a status, from now on and for its latest text."""
        self.statuses.clear()

        def has_reached(uri):
            status = self.statuses.get(uri)
            return status and status["version"] == self.versions.get(uri) and is_reached(status)

        return self.until(lambda _: all(map(has_reached, uris)))[0]

    def megabytes(self):
        """Resident, without the workers. Linux only."""
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * 4096 / 1e6
