"""What the page is told of a script's errors and warnings."""

import re
import traceback
from pathlib import Path

from p3d._hints.tracebacks import shortened

# How Python and p3d word it.
_MISSING_FILE = re.compile(r"no such file|file not found|\bnot found\.|No module named", re.I)
_INCLUDE = (
    "If that file is in the game's folder, the build has left it out: "
    "add it with --include, as in p3d build game.py --web --include levels."
)
_NO_INPUT = "A page has no console for input() to read from: ask with a text field of p3d_kits."
_OURS = str(Path(__file__).parent)


def misses_file(text: str) -> bool:
    return bool(_MISSING_FILE.search(text))


def described(error: BaseException, folder: Path, built: bool) -> dict[str, object]:
    """The traceback as `error`, and the innermost place in the game's own files as `file` and `line`."""
    report = traceback.TracebackException.from_exception(shortened(error))
    places = [(frame.filename, frame.lineno) for frame in report.stack]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    _drop_driver(report)
    text = "".join(report.format())
    if isinstance(error, EOFError) and "reading a line" in str(error):
        text += f"\n{_NO_INPUT}"
    result: dict[str, object] = {"error": with_hint(text, folder, built)}
    for path, line in places:
        if Path(path).is_relative_to(folder):
            result |= {"file": Path(path).relative_to(folder).as_posix(), "line": line}
    return result


def with_hint(text: str, folder: Path, built: bool) -> str:
    """With paths as the game's author knows them. Only a game that was `built` can be built again."""
    text = re.sub(rf"(?<![\w./]){re.escape(str(folder))}/", "", text).strip("\n")
    return f"{text}\n\n{_INCLUDE}" if built and misses_file(text) else text


def _drop_driver(report: traceback.TracebackException | None) -> None:
    if report is not None:
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_OURS)]
        _drop_driver(report.__cause__)
        _drop_driver(report.__context__)
