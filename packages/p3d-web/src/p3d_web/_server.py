"""Serving one page and its socket on loopback, to whoever has the token. It reads no file for a request."""

import asyncio
import logging
import os
import re
import secrets
import socket
import threading
from concurrent.futures import Future
from http import HTTPStatus
from urllib.parse import parse_qs

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from p3d import BackendUnavailable
from p3d_web._link import Link
from p3d_web._messages import MOST_BYTES

_LOOPBACK = "127.0.0.1"
# With any port, since a forwarded one may differ from ours.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.I)
# The close code that js/live.js takes for "another page has the game".
_REPLACED = 4000
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Connection": "close",
}
# A stray request is nothing for a game to print a traceback about.
_LOGGER = logging.getLogger("p3d_web")
_LOGGER.addHandler(logging.NullHandler())


class Server:
    """Runs on a thread of its own. One page is connected at a time, and a new one takes over."""

    def __init__(self, page: bytes, port: int) -> None:
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            raise BackendUnavailable(
                f"it can't listen on port {port} ({cause}): give another, or leave the option port out"
            ) from error
        self._page, self._token = page, secrets.token_urlsafe(24)
        self.address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={self._token}"
        self.link: Link | None = None
        """The newest connection, which may have ended."""
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(listener, started)), name="p3d-web", daemon=True
        )
        self._thread.start()
        self._loop, self._stop = started.result()

    def close(self) -> None:
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            # A page that has stopped reading must not keep the program from ending.
            self._thread.join(2)

    async def _serve(
        self, listener: socket.socket, started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]]
    ) -> None:
        stop = asyncio.Event()
        async with serve(
            self._connect,
            sock=listener,
            process_request=self._answer,
            compression=None,
            max_size=MOST_BYTES,
            # A pong may wait for long behind a large frame on a slow line.
            ping_timeout=None,
            close_timeout=1,
            server_header=None,
            logger=_LOGGER,
        ):
            started.set_result((asyncio.get_running_loop(), stop))
            await stop.wait()

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """`None` lets the request become the socket."""
        path, _, query = request.path.partition("?")
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if len(hosts) != 1 or not _LOCAL_HOST.fullmatch(hosts[0]):
            return connection.respond(
                HTTPStatus.FORBIDDEN, "This is served only as localhost: forward its port.\n"
            )
        if (origins or path == "/socket") and origins != [f"http://{hosts[0]}"]:
            return connection.respond(HTTPStatus.FORBIDDEN, "Only the program's own page may ask.\n")
        given = parse_qs(query).get("token", [""])[0]
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return connection.respond(
                HTTPStatus.FORBIDDEN, "Open the whole address that the program printed.\n"
            )
        if path == "/":
            return Response(
                200, "OK", Headers(_HEADERS | {"Content-Length": str(len(self._page))}), self._page
            )
        return (
            None
            if path == "/socket"
            else connection.respond(HTTPStatus.NOT_FOUND, "There is only one page.\n")
        )

    async def _connect(self, connection: ServerConnection) -> None:
        old, self.link = self.link, Link(connection)
        await asyncio.gather(self.link.run(), *([old.end(_REPLACED)] if old else []))
