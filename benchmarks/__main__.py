"""Runs the named benchmarks, or all of them, and prints a table for each."""

import argparse
import os
import platform
import subprocess
import sys

NAMES = (
    "raster",
    "shadows",
    "translucency",
    "lamps",
    "materials",
    "points",
    "edges",
    "cubes",
    "scaling",
    "startup",
    "site_size",
    "app",
    "svg",
    "web",
    "page",
    "playground",
    "models",
    "animation",
    "picking",
    "particles",
    "physics",
    "sound",
    "widgets",
    "minecraft",
    "kart",
    "raytrace",
    "paths",
    "workers",
    "clips",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark {', '.join(unknown)}: choose from {', '.join(NAMES)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        # In a process of its own, or what one has freed would hide what the next one takes.
        subprocess.run([sys.executable, "-c", f"from benchmarks.{name} import main; main()"], check=True)


main()
