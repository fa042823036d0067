"""Spreading frames over an executor.

An executor does not tell which worker gets a call. So a part is sent with the first frame that shows it, and
a worker that lacks one hands its frame back, to be sent again with all its parts.
"""

import itertools
import math
import operator
import time
import uuid
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, replace
from typing import Any

from p3d._output.scene_pickle import Parcel
from p3d._output.worker import Order, Setup, draw
from p3d_core._errors import P3dError
from p3d_core._geometry.arrays import Bytes

_FRAMES_PER_WORKER = 2
_GUESSED_WORKERS = 8
# A cluster may grow, but each count is a round trip to its scheduler.
_RECOUNT_SECONDS = 2


@dataclass(slots=True, eq=False)
class _Job:
    parcel: Parcel
    order: Order
    handed_back: bool = False
    pixels: Bytes | None = None


def spread(executor: Executor, setup: Setup, parcels: Iterable[Parcel]) -> Generator[Bytes, None, None]:
    """Each parcel's pixels, in order. Only a few for each worker are taken ahead of the one that is due."""
    recording, numbered = uuid.uuid4().hex, enumerate(parcels)
    sent: set[str] = set()
    due: deque[_Job] = deque()
    running: dict[Future[Bytes | str], _Job] = {}
    supplies: dict[str, _Job] = {}
    most, recount_at = 0, -math.inf
    try:
        while True:
            if time.monotonic() >= recount_at:
                most = _FRAMES_PER_WORKER * _workers(executor)
                recount_at = time.monotonic() + _RECOUNT_SECONDS
            # Finished frames wait behind a slow one without keeping the other workers idle.
            room = min(most - len(running), 2 * most - len(due))
            for number, parcel in itertools.islice(numbered, max(room, 0)):
                new = {name: data for name, data in parcel.parts.items() if name not in sent}
                sent.update(new)
                job = _Job(parcel, Order(recording, number, setup, parcel.data, frozenset(parcel.parts), new))
                due.append(job)
                running[executor.submit(draw, job.order)] = job
            if not due:
                return
            if due[0].pixels is None:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    job, answer = running.pop(future), future.result()
                    if isinstance(answer, str):
                        running[executor.submit(draw, _again(job, answer, supplies))] = job
                    else:
                        job.pixels = answer
                        supplies = {worker: other for worker, other in supplies.items() if other is not job}
            while due and (pixels := due[0].pixels) is not None:
                yield pixels
                due.popleft()
    except BrokenExecutor as error:
        raise P3dError(f"record: a worker died, and the executor can't go on ({error})") from error
    finally:
        for future in running:
            future.cancel()


def _again(job: _Job, worker: str, supplies: dict[str, _Job]) -> Order:
    """A new worker may hand back many frames at once. While parts are on their way to it, each gets one more try."""
    waits = worker in supplies and not job.handed_back
    job.handed_back = True
    if waits:
        # A negative number, so that the first answer is not taken for this call's.
        return replace(job.order, number=-1 - job.order.number)
    supplies.setdefault(worker, job)
    return replace(job.order, parts=job.parcel.parts)


def _workers(executor: Any) -> int:
    """`Executor` has no way to ask, but Python's own pools and Dask's client know."""
    try:
        dask = hasattr(executor, "_client")
        count = sum(executor._client.nthreads().values()) if dask else executor._max_workers
        return max(operator.index(count), 1)
    except Exception:
        # The names are private, so another executor or version may lack them, or mean something else by them.
        return _GUESSED_WORKERS
