"""Work that a frame should not wait for."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor


class BackgroundWorker:
    """Does jobs in order on one thread, which Python waits for at exit. With no threads, it does each at once."""

    def __init__(self, name: str) -> None:
        self._pool: ThreadPoolExecutor | None = ThreadPoolExecutor(1, name)
        self._jobs: deque[Future[None]] = deque()

    @property
    def busy(self) -> bool:
        """Like `wait`, it raises what a job has raised."""
        while self._jobs and self._jobs[0].done():
            self._jobs.popleft().result()
        return bool(self._jobs)

    def submit(self, job: Callable[[], None]) -> None:
        if self._pool:
            try:
                self._jobs.append(self._pool.submit(job))
                return
            except RuntimeError:  # Python in a browser has no threads.
                self._pool = None
        self.wait()
        job()

    def wait(self) -> None:
        while self._jobs:
            self._jobs.popleft().result()

    def close(self) -> None:
        """The thread ends after the jobs that it has."""
        if self._pool:
            self._pool.shutdown(wait=False)
