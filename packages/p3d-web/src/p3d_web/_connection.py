"""One page's connection, between the server's thread and the game's. It never makes the game wait."""

import asyncio
import contextlib
import json
import queue
import threading
import time

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from p3d_web._messages import Drawn, Failed, Report, parse
from p3d_web._transport import MOST_IN_FLIGHT

# A rate limit, far above what a player causes. Each report, each message and each 256 bytes cost one.
_COST_PER_SECOND, _BURST, _BYTES_PER_COST = 2000, 4000, 256
# For a game that has stopped reading, as under a debugger.
_MOST_WAITING = 20_000


class PageConnection:
    def __init__(self, connection: ServerConnection, greeting: object) -> None:
        self.greeting = greeting
        """The first message, which says what window the connection is for."""
        self._connection, self._loop = connection, asyncio.get_running_loop()
        self._outbox: asyncio.Queue[bytes | str] = asyncio.Queue()
        self._outbox.put_nowait(json.dumps(greeting))
        self._inbox: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._sent = self._drawn = 0
        self._credit, self._credited_at = float(_BURST), time.monotonic()
        self._pixels, self._awaited = bytearray(), 0
        self._answered = threading.Event()
        self.failure = ""
        """Why the page could not draw, in its own words."""
        self.ended_at: float | None = None
        self.left = False
        """Whether it ended because the user closed or reloaded the page."""
        self.reconnects = False
        """Whether the page was asked to connect again."""

    @property
    def has_room(self) -> bool:
        """Whether the page has kept up with the frames that it was sent."""
        return self._sent - self._drawn < MOST_IN_FLIGHT

    @property
    def is_reading(self) -> bool:
        """Whether the page takes in its messages. A hidden one does, though it draws nothing."""
        return self.ended_at is None and self._outbox.qsize() <= MOST_IN_FLIGHT

    def send(self, message: bytes | str) -> None:
        """Bytes are a frame, and text is a request, such as to capture the mouse."""
        self._sent += isinstance(message, bytes)
        self._loop.call_soon_threadsafe(self._outbox.put_nowait, message)

    def take(self) -> list[Report]:
        """The reports that have arrived since the last call."""
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def ask(self, message: bytes, size: int, seconds: float) -> bytearray | None:
        """Send a frame, and wait for `size` bytes of its pixels."""
        self._pixels, self._awaited, self.failure = bytearray(), size, ""
        self._answered.clear()
        self.send(message)
        if self.ended_at is None and not self._answered.wait(seconds):
            # Otherwise a late answer might be mistaken for the next frame's.
            asyncio.run_coroutine_threadsafe(self.end(CloseCode.TRY_AGAIN_LATER), self._loop)
        self._awaited = 0
        return self._pixels if len(self._pixels) == size else None

    async def flush(self, seconds: float) -> None:
        """Wait until all that was sent is on its way."""
        if self.ended_at is None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._outbox.join(), seconds)

    async def end(self, code: int, reason: str = "") -> None:
        self.reconnects = code == CloseCode.SERVICE_RESTART
        await self._connection.close(code, reason)

    async def run(self) -> None:
        writing = asyncio.create_task(self._write())
        try:
            async for message in self._connection:
                self._hear(message)
        except ConnectionClosed:
            pass
        except ValueError:
            self.ended_at = time.monotonic()
            await self.end(CloseCode.POLICY_VIOLATION, "a bad message, or too many")
        finally:
            writing.cancel()
            self.left = self._connection.close_code == CloseCode.GOING_AWAY
            self.ended_at = time.monotonic()
            self._answered.set()

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                await self._connection.send(await self._outbox.get())
                self._outbox.task_done()

    def _hear(self, message: bytes | str) -> None:
        if isinstance(message, bytes):
            if not 0 < len(message) <= self._awaited - len(self._pixels):
                raise ValueError("nobody asked for these pixels")
            self._pixels += message
            if len(self._pixels) == self._awaited:
                self._answered.set()
            return
        self._charge(1 + len(message) // _BYTES_PER_COST)
        for report in parse(message):
            if isinstance(report, Drawn):
                self._drawn += report.frames
                if self._drawn > self._sent:
                    raise ValueError("it was not sent so many frames")
                continue
            self._charge(1)
            if self._inbox.qsize() >= _MOST_WAITING:
                raise ValueError("too many reports are waiting")
            if isinstance(report, Failed):
                self.failure = report.reason
                self._answered.set()
            self._inbox.put(report)

    def _charge(self, cost: int) -> None:
        now = time.monotonic()
        self._credit = min(self._credit + (now - self._credited_at) * _COST_PER_SECOND, _BURST) - cost
        self._credited_at = now
        if self._credit < 0:
            raise ValueError("too many reports")
