"""hub.py FILE MODE COMMAND...: runs the command beside a stand-in for the model hub, on loopback.

It serves FILE as every model, and logs each request to hub.log. MODE is one of
whole, cut (stops half way), no-ranges, corrupt, no-digest and refuse.
"""

import hashlib
import http.server
import os
import pathlib
import subprocess
import sys
import threading

DATA, MODE = pathlib.Path(sys.argv[1]).read_bytes(), sys.argv[2]


class Hub(http.server.BaseHTTPRequestHandler):
    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if MODE == "cut" else body)

    def do_GET(self):
        wanted = self.headers.get("Range", "")
        with open("hub.log", "a") as log:
            print(self.command, self.path, wanted, file=log)
        start = int(wanted[len("bytes=") : -1]) if wanted and MODE != "no-ranges" else 0
        data = DATA[::-1] if MODE == "corrupt" else DATA
        if MODE == "refuse":
            self.answer(403, {})
        elif self.path != "/storage":
            digest = {"X-Linked-ETag": f'"{hashlib.sha256(DATA).hexdigest()}"'}
            self.answer(302, {"Location": "/storage"} | ({} if MODE == "no-digest" else digest))
        elif start >= len(data):
            self.answer(416, {"Content-Range": f"bytes */{len(data)}"})
        elif start > 0:
            span = f"bytes {start}-{len(data) - 1}/{len(data)}"
            self.answer(206, {"Content-Range": span}, data[start:])
        else:
            self.answer(200, {}, data)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Hub)
server.handle_error = lambda *arguments: None  # a client may hang up early
threading.Thread(target=server.serve_forever, daemon=True).start()
settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
sys.exit(subprocess.call(sys.argv[3:], env=os.environ | settings))
