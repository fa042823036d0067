"""The build hook of p3d-software and p3d-raytrace: their wheels carry kernels for the building machine.

Compiling needs three other packages of p3d, which no index has. So it runs from their sources, which lie side by
side in a clone, and which an sdist takes along in the same arrangement.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_HOOK = Path(__file__).resolve()
_PACKAGES = _HOOK.parents[1]
_SOURCES = [_PACKAGES / name / "src" for name in ("p3d-core", "p3d-runtime", "p3d-cpu")]
_PROGRAM = "import sys; from p3d_cpu._build import ship_kernels; ship_kernels(*sys.argv[1:])"
# Only where numba has wheels. ARM64 is Windows.
_NEEDS = [
    "numba>=0.62; (sys_platform != 'darwin' or platform_machine != 'x86_64')"
    " and (platform_machine != 'ARM64' or python_version >= '3.12' and python_version < '3.15')",
    "numba>=0.62,<0.63; sys_platform == 'darwin' and platform_machine == 'x86_64' and python_version < '3.14'",
    "numpy>=2.0",
    "platformdirs>=4",
]


class KernelHook(BuildHookInterface):  # type: ignore[misc]
    _folder: tempfile.TemporaryDirectory[str] | None = None

    def dependencies(self) -> list[str]:
        return _NEEDS if self.target_name == "wheel" else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        included = build_data["force_include"]
        if self.target_name == "sdist":
            for path in (_HOOK, *_SOURCES):
                included[str(path)] = f"siblings/{path.relative_to(_PACKAGES).as_posix()}"
        elif version != "editable":
            backend = self.metadata.name.replace("-", "_")
            self._folder = tempfile.TemporaryDirectory()
            if self._compile(backend, self._folder.name):
                for kernels in Path(self._folder.name).iterdir():
                    included[str(kernels)] = f"{backend}/_kernels/{kernels.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._folder is not None:
            self._folder.cleanup()

    def _compile(self, backend: str, folder: str) -> bool:
        # pip reaches its build environment through PYTHONPATH.
        path = [Path(self.root, "src"), *_SOURCES, os.environ.get("PYTHONPATH")]
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, path))),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        command = [sys.executable, "-P", "-c", _PROGRAM, backend, folder]
        if subprocess.run(command, env=os.environ | variables).returncode:
            self.app.display_warning("p3d: this wheel has no kernels, so its first picture will compile them")
            return False
        return True
