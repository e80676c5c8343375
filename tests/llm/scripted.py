"""A Chat Completions server on loopback that gives the replies written for it, by the name of the schema."""

import json
import os
import subprocess
import sys
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-test-0123456789abcdef"
TOKENS_PER_REPLY = 100


class Http(NamedTuple):
    status: int
    body: str = "{}"
    headers: tuple = ()


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Http(200, json.dumps({"choices": [choice], "usage": {"total_tokens": TOKENS_PER_REPLY}}))


def failure(status, message, **headers):
    named = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Http(status, json.dumps({"error": {"message": message}}), named)


SILENCE = Http(0)
REFUSAL = completion(None, refusal="I will not.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            request
            | {"authorization": self.headers["Authorization"], "organization": self.headers["OpenAI-Organization"]}
        )
        script = self.server.scripts[request["response_format"]["json_schema"]["name"]]
        reply = script.popleft() if script else REFUSAL
        reply = reply() if callable(reply) else reply
        reply = reply if isinstance(reply, Http) else completion(json.dumps(reply))
        if reply is SILENCE:
            self.server.closing.wait()
            return
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (("Content-Type", "application/json"), *reply.headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts, self.requests, self.closing, self.folder = defaultdict(deque), [], threading.Event(), folder
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "OBLIGATO_MODEL": "scripted"}
        self.environment |= {"XDG_CONFIG_HOME": str(folder), "APPDATA": str(folder)}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def script(self, schema, *replies):
        self.scripts[schema].extend(replies)

    def settings(self, text):
        (self.folder / "obligato").mkdir(exist_ok=True)
        (self.folder / "obligato/settings.toml").write_text(text, "utf-8")

    @property
    def schemas(self):
        return [request["response_format"]["json_schema"]["name"] for request in self.requests]

    def said(self, schema=None):
        """The last message of each request."""
        pairs = zip(self.requests, self.schemas, strict=True)
        return [request["messages"][-1]["content"] for request, name in pairs if schema in (None, name)]


class Done(NamedTuple):
    code: int
    output: str
    errors: str

    @property
    def json(self):
        return json.loads(self.output)


def run(*arguments, cwd=None):
    command = [sys.executable, "-m", "obligato", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, stdin=subprocess.DEVNULL)
    output, errors = (stream.decode().replace(os.linesep, "\n") for stream in (done.stdout, done.stderr))
    assert "Traceback" not in errors, errors
    assert KEY not in output + errors
    return Done(done.returncode, output, errors)


def saved(path, text):
    path.write_bytes(text.encode())
    return path
