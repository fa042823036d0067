"""Files of npm packages: through the user's npm, or without one from a CDN that mirrors npm."""

import hashlib
import os
import shutil
import tarfile
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from p3d._system.console import tell
from p3d._system.download import download
from p3d_build import cache
from p3d_build.archives import Files
from p3d_build.errors import BuildError
from p3d_build.programs import run_program

_CDN = "https://cdn.jsdelivr.net/npm"
# For one file of 10 MB, on the line of a school.
_SECONDS = 600


@dataclass(frozen=True)
class NpmPackage:
    name: str
    version: str
    files: Mapping[str, str]
    """The SHA-256 of each file that is needed, by its path in the package. The CDN serves files and not tarballs."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


def npm_files(package: NpmPackage) -> Files:
    """The pinned files, each checked against its hash, whether it is fetched now or was before."""
    key = f"npm-{str(package).replace('/', '-')}-{cache.digest(dict.fromkeys(package.files, b''))}"
    files = cache.load(key)
    if files is None or _wrong_file(package, files):
        tell(f"Fetching {package}")
        npm = shutil.which("npm")
        files = _through_npm(npm, package) if npm else _from_cdn(package)
        if name := _wrong_file(package, files):
            raise BuildError(f"{name} of {package} is not the file that p3d pins: its SHA-256 hash differs")
        cache.store(key, files)
    return files


def _wrong_file(package: NpmPackage, files: Files) -> str | None:
    pins = package.files.items()
    return next((name for name, pin in pins if hashlib.sha256(files.get(name, b"")).hexdigest() != pin), None)


def _through_npm(npm: str, package: NpmPackage) -> Files:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        command = [npm, "pack", "--ignore-scripts", "--prefer-offline", "--loglevel=error", str(package)]
        run_program([*command, "--pack-destination=."], folder, f"fetch {package} with npm")
        files = {}
        for tarball in folder.glob("*.tgz"):
            with tarfile.open(tarball) as archive:
                for member in archive:
                    name = member.name.partition("/")[2]
                    if name in package.files and (stream := archive.extractfile(member)):
                        files[name] = stream.read()
        return files


def _from_cdn(package: NpmPackage) -> Files:
    cdn = (os.environ.get("P3D_NPM_CDN") or _CDN).rstrip("/")
    return {name: download(f"{cdn}/{package}/{name}", seconds=_SECONDS) for name in package.files}
