"""`python -m tools.manual`: write the reference, and draw the pictures."""

import argparse
from pathlib import Path

from tools.manual import DOCS, pictures, reference


def main() -> None:
    flags = argparse.ArgumentParser(
        prog="python -m tools.manual", description="Make the manual's generated parts."
    )
    flags.add_argument("part", nargs="?", choices=("reference", "pictures"), help="by default both")
    flags.add_argument("--into", metavar="FOLDER", type=Path, default=DOCS, help="by default docs")
    given = flags.parse_args()
    if given.part != "pictures":
        for name, text in reference.pages().items():
            _write(given.into / name, text.encode())
    if given.part != "reference":
        for name, draw in pictures.recipes().items():
            _write(given.into / name, pictures.encoded(draw()))


def _write(path: Path, contents: bytes) -> None:
    if not path.exists() or path.read_bytes() != contents:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
