"""Serves a file on loopback, under any name that ends in scene.tif, to those who know a secret. It prints its port.

Usage: server.py FILE SECRET
"""

import base64
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CONTENT, SECRET = Path(sys.argv[1]).read_bytes(), sys.argv[2]


class Handler(BaseHTTPRequestHandler):
    def knows_secret(self) -> bool:
        scheme, _, proof = self.headers.get("Authorization", "").partition(" ")
        return SECRET in self.path + (base64.b64decode(proof).decode() if scheme == "Basic" else proof)

    def do_GET(self) -> None:
        if not self.path.partition("?")[0].endswith("scene.tif"):
            return self.send_error(404)
        if not self.knows_secret():
            return self.send_error(403)
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        first, last = (int(span[1]), min(int(span[2]), len(CONTENT) - 1)) if span else (0, len(CONTENT) - 1)
        self.send_response(206 if span else 200)
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(CONTENT)}")
        self.send_header("Content-Length", str(last + 1 - first))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(CONTENT[first : last + 1])

    do_HEAD = do_GET


with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
    print(server.server_port, flush=True)
    server.serve_forever()
