"""`python -m p3d.backend.conformance NAME [pytest's options]`."""

import argparse
import os
import subprocess
import sys

import p3d


def _main() -> int:
    parser = argparse.ArgumentParser(
        "python -m p3d.backend.conformance", description="Check a backend's pixels against geometry."
    )
    parser.add_argument("name", help="the backend, as `p3d backends` lists it")
    parser.add_argument("more", nargs=argparse.REMAINDER, help="options for pytest, such as -k shadow")
    arguments = parser.parse_args()
    try:
        p3d.Canvas((1, 1), arguments.name).close()
    except p3d.BackendUnavailable as error:
        parser.exit(2, f"p3d: {error}\n")
    # In a new process, since pytest explains the assertions only of modules that it imports itself.
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-rfEs",
        "--tb=short",
        "--pyargs",
        __package__,
        *arguments.more,
    ]
    return subprocess.call(command, env={**os.environ, "P3D_BACKEND": arguments.name})


if __name__ == "__main__":
    sys.exit(_main())
