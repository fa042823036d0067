"""A static host that knows few types of file, and has one site under every folder name."""

import contextlib
import http.server
import threading
from pathlib import PurePosixPath

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# A folder with such a word in its name has a worker that lacks something, as that of some browsers does.
_LACKS = {
    "nojspi": "for (const name of ['Suspending', 'promising']) delete WebAssembly[name];",
    "nostorage": "indexedDB.open = () => { throw new DOMException('denied', 'SecurityError'); };",
}


@contextlib.contextmanager
def hosting(site):
    """Yields the address. `/frame/FOLDER` is a page that has the game in an iframe, and is of another site.

    The game in `/other/` is as if it were built with another title.
    """

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            _, folder, name = f"{self.path}/".split("/", 2)
            name = name.strip("/") or "index.html"
            if folder == "frame":
                inner = f"http://localhost:{self.server.server_port}/{name}/"
                style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
                page = f'<title>frame</title><iframe src="{inner}" style="{style}" allowfullscreen></iframe>'
                name, body = "index.html", page.encode()
            elif (site / name).is_file() and not (folder == "broken" and name.endswith(".wasm")):
                body = (site / name).read_bytes()
            else:
                self.send_error(404)
                return
            if (folder, name) == ("other", "index.html"):
                body = body.replace(b"p3d game.py First", b"p3d game.py Other")
            if name == "p3d/worker.js":
                body += "".join(code for word, code in _LACKS.items() if word in folder).encode()
            self.send_response(200)
            self.send_header(
                "Content-Type", _TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
            )
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
