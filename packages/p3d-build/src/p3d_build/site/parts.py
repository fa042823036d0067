"""The table of what a site is made of, with every pin."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from p3d_build.npm import NpmPackage
from p3d_build.wheels import Wheel


@dataclass(frozen=True)
class Part:
    packages: tuple[str, ...] = ()
    """p3d's own, by their import names. Their Python goes into library.zip."""
    wheels: tuple[Wheel, ...] = ()
    npm: Mapping[str, NpmPackage] = field(default_factory=dict)
    """The pinned files of each go into `vendor/KEY/`, but for its licence, which goes into `licenses/`."""
    scripts: Mapping[str, str] = field(default_factory=dict)
    """Files or folders of the site, each copied from one in p3d's packages, such as `p3d_web/js`."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """Python modules that are JavaScript: the path of each ES module in the site."""


PYODIDE = NpmPackage(
    "pyodide",
    "314.0.8",
    {
        "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
        "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
        "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
        "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
        "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    },
)

ALWAYS = Part(
    packages=("p3d_core", "p3d", "p3d_gpu", "p3d_web", "p3d_build.browser"),
    wheels=(
        Wheel("earcut-py", "0.3.1", "66441e2a8c24d964e566b68c96f65ac96806de17c32e53c01c5f037e6498c680"),
        Wheel(
            "fontpkg-fira-code",
            "5.2.post1",
            "6e791df212ca8ba4e334613e7ae7f95c0faa2d13b31a322977918e107879a5cd",
        ),
        Wheel(
            "fontpkg-inter", "4.1.post1", "b1105c8b368787112e9352ba657fe4fd32feb0722cc3046a308f65962298ddf8"
        ),
        Wheel(
            "fontpkg-noto-sans", "2.15", "54016cb4dfbfdd8f0cae3d71a9401a73e786a473debd12f1d79067e349c9a4a3"
        ),
        Wheel(
            "fontpkg-source-sans-3",
            "3.52",
            "2e931608ceeaad770916b53a35cf87090e28133875bf770e41b266146126abd8",
        ),
        Wheel("numpy", "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"),
        Wheel("platformdirs", "4.16.0", "b1e850499b77dd0c1d949a34c72f54efa964c59e66eb94bcc9ea05ceeb33dc18"),
        Wheel("pypng", "0.20220715.0", "4a43e969b8f5aaafb2a415536c1a8ec7e341cd6a3f957fd5b5f32a4cfeed902c"),
        Wheel("tqdm", "4.70.2", "5420da0446299e28e4ffacbf567e78f76c304202c830ce2d8333284137ec592e"),
        Wheel("uharfbuzz", "0.57.0", "430b78efc0cff3365461ff79e0d0a944cda17253171d5a4f8cf4615ebde08541"),
    ),
    scripts={"p3d": "p3d_build/page", "p3d/js": "p3d_web/js"},
)

_MAGICK = NpmPackage(
    "@imagemagick/magick-wasm",
    "0.0.43",
    {
        "dist/index.js": "395efa92ea32ad54c1b3e1d84f2ef21f53f60e9d6f4d7f947f1b08e0a31d20b4",
        "dist/x86/magick.wasm": "5a4ed1017eda113144c86ae839c22c610afebcfebfa22b1da18e00e98d78b0f7",
        "LICENSE": "cfc7749b96f63bd31c3c42b5c471bf756814053e847c10f3eb003417bc523d30",
        "NOTICE": "785f309bdde0dd22079361afdfdcc972419d985d8b4cd1ba4c3185e03b6aa485",
    },
)

# p3d_physics/js/rapier.js knows where this build keeps two settings.
_RAPIER = NpmPackage(
    "@dimforge/rapier3d",
    "0.21.0",
    {
        "rapier_wasm3d_bg.js": "597b48d730da334d114299de3e3c2a7aa614bc96dca92dcda7016a9dcb7c62be",
        "rapier_wasm3d_bg.wasm": "17cfa80eebd8de0291b948496dbffba724b98b489687f8272ca236a7bbf1dd4b",
        "LICENSE": "4c05555705e3efde601fb1252ae48f1d63992af8a8fb8947745b7fa834e8f519",
    },
)

# A site has one of these if its game imports `p3d_NAME`, and "images" if it may read an image file.
OPTIONAL = {
    "images": Part(
        npm={"magick": _MAGICK},
        scripts={"vendor/magick/magick_decoder.js": "p3d/_formats/magick_decoder.js"},
        modules={"p3d_magick": "vendor/magick/magick_decoder.js"},
    ),
    "kits": Part(packages=("p3d_kits",)),
    "physics": Part(
        packages=("p3d_physics",),
        npm={"rapier": _RAPIER},
        scripts={"vendor/rapier": "p3d_physics/js"},
        modules={"p3d_rapier": "vendor/rapier/physics.js"},
    ),
}
