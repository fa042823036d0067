"""Serving one page and its socket on loopback, to whoever has the token. It reads no file for a request."""

import asyncio
import errno
import json
import logging
import re
import secrets
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from urllib.parse import parse_qs

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from p3d import BackendUnavailable
from p3d_web._connection import PageConnection
from p3d_web._messages import MOST_BYTES

_LOOPBACK = "127.0.0.1"
# With any port, since a forwarded one may differ from ours.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.I)
# The close code that js/live.js takes for "another page has the game".
_REPLACED = 4000
# A page that has stopped reading must not keep the program from ending.
_FLUSH_SECONDS, _CLOSE_SECONDS = 2, 4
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
            # The C library of Windows has no words for the errors of sockets, so `os.strerror` won't do.
            cause = "it is in use" if error.errno == errno.EADDRINUSE else str(error.strerror).split(" (")[0]
            raise BackendUnavailable(
                f"it can't listen on port {port} ({cause}): give another, or leave the option port out"
            ) from error
        self._page, self._token = page, secrets.token_urlsafe(24)
        self.port: int = listener.getsockname()[1]
        self.address = f"http://{_LOOPBACK}:{self.port}/?token={self._token}"
        self.on_connect: Callable[[], object] = lambda: None
        """Called on the server's thread."""
        self._ticket = ""
        self._greeting: object = {"ended": ""}
        self.link: PageConnection | None = None
        """The newest connection, which may have ended."""
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(listener, started)), name="p3d-web", daemon=True
        )
        self._thread.start()
        self._loop, self._stop = started.result()

    def one_time_address(self) -> str:
        """An address that redirects to `address`, for the first request only."""
        self._ticket = secrets.token_urlsafe(24)
        return f"http://{_LOOPBACK}:{self.port}/?ticket={self._ticket}"

    def begin(self, greeting: object) -> None:
        """Start a window. An open page connects again, so that nothing of the last window reaches this one."""

        async def restart() -> None:
            link = self.link
            if link and link.greeting is not greeting and link.ended_at is None:
                await link.end(CloseCode.SERVICE_RESTART)

        self._greeting = greeting
        asyncio.run_coroutine_threadsafe(restart(), self._loop)

    def end(self, error: str = "") -> None:
        """Tell the page, and any that opens later, that the window has closed."""
        self._greeting = {"ended": error}
        if self.link and self.link.ended_at is None:
            self.link.send(json.dumps(self._greeting))

    def close(self) -> None:
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(_CLOSE_SECONDS)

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
            if self.link:
                await self.link.flush(_FLUSH_SECONDS)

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
        if self._ticket and _holds(query, "ticket", self._ticket):
            self._ticket = ""
            return Response(303, "See Other", Headers(_HEADERS | {"Location": f"/?token={self._token}"}))
        if not _holds(query, "token", self._token):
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
        old, self.link = self.link, PageConnection(connection, self._greeting)
        self.on_connect()
        await asyncio.gather(self.link.run(), *([old.end(_REPLACED)] if old else []))


def _holds(query: str, name: str, secret: str) -> bool:
    given = parse_qs(query).get(name, [""])[0]
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
