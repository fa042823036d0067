"""Giving sets of strings one order in every run, which a replay needs as it does the same random numbers."""

import ctypes
import marshal
import os
import signal
import struct
import subprocess
import sys
import warnings
from importlib.machinery import SourceFileLoader
from typing import Any, NoReturn

from p3d_core._errors import P3dWarning

# Of Windows: JobObjectExtendedLimitInformation, and its flags KILL_ON_JOB_CLOSE and SILENT_BREAKAWAY_OK.
_JOB_LIMITS, _JOB_FLAGS = 9, 0x2000 | 0x1000


def fix_set_order() -> None:
    """Python salts its hashes as it starts, so this may start the whole command again, with no salt."""
    if not sys.flags.hash_randomization:
        _import_as_if_cached()
    elif sys.flags.ignore_environment or os.environ.get("PYTHONHASHSEED") == "0":
        message = "a replay can't repeat the order of a set of strings: start Python without -E, -I and -R"
        warnings.warn(message, P3dWarning, stacklevel=2)
    else:
        _restart([sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONHASHSEED": "0"})


def _import_as_if_cached() -> None:
    """A set literal is filled in one order when its module is compiled, and in another from the .pyc file."""
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(*arguments: Any, **keywords: Any) -> Any:
        return marshal.loads(marshal.dumps(compile_source(*arguments, **keywords)))

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign]


def _restart(command: list[str], environment: dict[str, str]) -> NoReturn:
    if sys.platform == "win32":
        # Windows can't replace a process, so this one waits. The child gets Ctrl-C from the console itself.
        child = subprocess.Popen(command, env=environment)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # As with the `py` launcher, a job ends the child if this process is killed.
        kernel, limits = ctypes.windll.kernel32, struct.pack("16xI124x", _JOB_FLAGS)
        job = kernel.CreateJobObjectW(None, None)
        kernel.SetInformationJobObject(job, _JOB_LIMITS, limits, len(limits))
        kernel.AssignProcessToJobObject(job, child._handle)
        sys.exit(child.wait())
    os.execve(sys.executable, command, environment)
