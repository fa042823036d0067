"""Runs the named benchmarks, or all of them, and prints a table for each."""

import argparse
import os
import platform
import subprocess
import sys

from benchmarks.project import ROOT

MODULES = {
    file.stem: f"benchmarks.{group}.{file.stem}"
    for group in ("drawing", "games", "files", "shipping")
    for file in sorted((ROOT / "benchmarks" / group).glob("[a-z]*.py"))
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MODULES))
    names = parser.parse_args().names or MODULES
    if unknown := set(names) - set(MODULES):
        parser.error(f"there is no benchmark {', '.join(unknown)}: choose from {', '.join(MODULES)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        # In a process of its own, or what one has freed would hide what the next one takes.
        subprocess.run([sys.executable, "-c", f"from {MODULES[name]} import main; main()"], check=True)


main()
