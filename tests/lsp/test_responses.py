"""Every request gets a response, however it is malformed."""

import json
import subprocess
import sys

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS, CANCELLED = -32700, -32600, -32601, -32602, -32800
ENDLESS = """var a; var b;
P = x{a = (a + 1) % 999999} -> P [] y{b = (b + 1) % 999999} -> P;
#assert P deadlockfree;
"""


class Conversation:
    """A client that can send what no library would."""

    def __init__(self, process):
        self.process = process

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def response(self):
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            while self.process.stdout.readline().strip():
                pass
            if "method" not in (message := json.loads(self.process.stdout.read(length))):
                return message

    def ask(self, method, **fields):
        self.send(id=7, method=method, **fields)
        response = self.response()
        assert response["id"] == 7
        return response["error"]["code"] if "error" in response else response["result"]


def test_every_request_is_answered(tmp_path):
    command = [sys.executable, "-m", "obligato", "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        client, document = Conversation(process), {"uri": (tmp_path / "m.csp").as_uri()}
        assert client.ask("initialize", params={}) == INVALID_PARAMS
        client.ask("initialize", params={"capabilities": {}, "initializationOptions": {"verify": "onDemand"}})
        item = document | {"languageId": "pat", "version": 1, "text": "Old = Stop;"}
        client.send(method="textDocument/didOpen", params={"textDocument": item})

        whole = {"start": {"line": 0, "character": 0}, "end": {"line": 2**53 - 1, "character": 2**53 - 1}}
        change = {"textDocument": document | {"version": 2}, "contentChanges": [{"range": whole, "text": ENDLESS}]}
        client.send(method="textDocument/didChange", params=change)
        hints = client.ask("textDocument/inlayHint", params={"textDocument": document, "range": whole})
        assert [hint["position"]["line"] for hint in hints] == [2]

        for position in ({"line": -1, "character": 0}, {"line": "one", "character": 0}, {"line": 0}, None, []):
            for method in ("textDocument/hover", "obligato/goal", "obligato/trace"):
                assert client.ask(method, params={"textDocument": document, "position": position}) == INVALID_PARAMS
        for method in ("textDocument/rename", "obligato/goal", "workspace/executeCommand"):
            assert client.ask(method) == client.ask(method, params=[1]) == INVALID_PARAMS
        assert (
            client.ask("workspace/executeCommand", params={"command": "obligato.fixAll", "arguments": []})
            == INVALID_PARAMS
        )
        assert client.ask("no/such") == NO_SUCH_METHOD
        assert client.ask(5) == client.ask("textDocument/hover", jsonrpc="1.0") == INVALID_REQUEST
        for body, code in ((b"{", PARSE_ERROR), (b'"\xff"', PARSE_ERROR), (b"[]", INVALID_REQUEST)):
            client.write(body)
            response = client.response()
            assert (response["id"], response["error"]["code"]) == (None, code)

        # The command's work is cancelled under it.
        animate = {"command": "obligato.animate", "arguments": [document["uri"], 1, 0]}
        client.send(id=8, method="workspace/executeCommand", params=animate)
        client.ask("textDocument/codeLens", params={"textDocument": document})
        client.send(id=9, method="workspace/executeCommand", params={"command": "obligato.stop"})
        responses = {response["id"]: response for response in (client.response(), client.response())}
        assert (responses[8]["error"]["code"], responses[9]["result"]) == (CANCELLED, None)
        client.ask("shutdown")
        assert client.ask("textDocument/codeLens", params={"textDocument": document}) == INVALID_REQUEST
        client.send(method="exit")
        assert process.wait() == 0
