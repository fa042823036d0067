"""Data that waits on disk until a recording needs it again, so that it takes no memory."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from p3d._system.atomic import writing


class Spool:
    """Records that are all appended, and then read in order, any number of times."""

    def __init__(self, file: IO[bytes], output: Path) -> None:
        self._file, self._output, self._count = file, output, 0

    def append(self, record: bytes) -> None:
        with writing(self._output):
            self._file.write(len(record).to_bytes(8) + record)
            self._file.flush()
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[bytes]:
        with writing(self._output):
            self._file.seek(0)
            for _ in range(self._count):
                yield self._file.read(int.from_bytes(self._file.read(8)))


@contextlib.contextmanager
def spool_for(output: Path) -> Iterator[Spool]:
    """Beside the output, since the temporary folder may be in memory. Not even a kill leaves it behind."""
    with writing(output):
        file = tempfile.TemporaryFile(dir=output.resolve().parent)  # noqa: SIM115
    try:
        yield Spool(file, output)
    finally:
        # After a failed write, closing tries that write again.
        with contextlib.suppress(OSError):
            file.close()
