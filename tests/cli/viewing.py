"""Starts `view`, and asks it as the page does."""

import http.client
import json
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from support import BUILD


class Client:
    def __init__(self, url, path):
        self.url, self.path = urlsplit(url), path

    def connect(self):
        connection = socket.socket(socket.AF_UNIX if self.path else socket.AF_INET)
        connection.connect(str(self.path) if self.path else (self.url.hostname, self.url.port))
        return connection

    def send(self, target, method="GET", **headers):
        connection = http.client.HTTPConnection(self.url.netloc)
        connection.sock = self.connect()
        connection.request(method, target, headers={name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.read(), response.headers

    def get(self, route, status=200, **query):
        query = urlencode({name.strip("_"): value for name, value in query.items()})
        answered, body, _ = self.send(f"/api/{route}?{self.url.query}&{query}")
        assert answered == status, body
        return body if route == "frame" and status == 200 else json.loads(body)


@contextmanager
def served(*inputs, path=None, program=(BUILD / "bin" / "ranksight",)):
    command = [*program, "view", *inputs, "--no-browser", *(["--socket", path] if path else [])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = Client(server.stdout.readline().strip(), path)
            assert "ssh -N -L" in server.stdout.readline()
            while not client.get("status")["judged"]:
                time.sleep(0.02)
            yield client
        finally:
            server.terminate()
    if len(program) == 1:  # a launcher has a status of its own for a signal
        assert server.returncode == 0
