"""Puts the project's examples into the wheel and the sdist, for the playground."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_COPY = "p3d_build/playground/example_programs"


class ExamplesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # An editable install reads the originals, and an unpacked sdist has its copy already.
        if version == "editable" or (root / "src" / _COPY).is_dir():
            return
        folder = _COPY if self.target_name == "wheel" else f"src/{_COPY}"
        for example in (root.parents[1] / "apps" / "examples").iterdir():
            if example.suffix == ".py":
                build_data["force_include"][str(example)] = f"{folder}/{example.name}"
