"""`p3d build --app`: a program for this system, which needs no Python."""

import argparse
import json
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from p3d._cli.report import say
from p3d._cli.targets import target_parts
from p3d._system.atomic import writing
from p3d._system.console import tell
from p3d._system.install_advice import PORTABLE_BACKEND, backend_install_advice
from p3d_build.app.frozen import launch
from p3d_build.app.kernels import kernel_archives
from p3d_build.app.licensing import copy_system_licences
from p3d_build.app.needs import Needs
from p3d_build.app.trim import excluded_modules, module_name, trim_for_linux
from p3d_build.errors import BuildError
from p3d_build.game.contents import find_game, size_text
from p3d_build.output import check_output, replacing_output
from p3d_build.programs import run_program

# game.spec writes here where each binary came from.
_ORIGINS = "origins.json"


def build(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    check_output(output)
    game = find_game(arguments.target, arguments.include, arguments.exclude)
    needs = Needs(game)
    _check(needs)
    tell(game.listing())
    for note in game.notes:
        say(f"warning: {note}")
    if PORTABLE_BACKEND not in [plugin.name for plugin in needs.backends]:
        say(f"warning: for players with no graphics driver, {backend_install_advice()}")
    with tempfile.TemporaryDirectory(prefix="p3d-app-") as temporary:
        scratch = Path(temporary).resolve()
        # The hook finds them in the cache. Here, the user is told of the wait.
        kernel_archives(needs.backends, scratch)
        tell("Running PyInstaller...")
        (scratch / launch.TARGET_FILE).write_text(game.target, "utf-8")
        (scratch / "plan.json").write_text(json.dumps(_plan(needs, arguments, scratch)))
        spec = Path(__file__).with_name("game.spec")
        command = [sys.executable, "-P", "-m", "PyInstaller", "--log-level=WARN", str(spec)]
        places = [f"--workpath={scratch / 'work'}", f"--distpath={scratch / 'made'}"]
        # In the user's working folder, which a target such as `module:name` depends on.
        run_program([*command, *places, "--", scratch / "plan.json"], Path.cwd(), "make the program")
        with replacing_output(output) as folder, writing(output):
            program = _arrange(scratch, game.name, folder)
            size = sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
    if output.is_dir():
        tell(
            f"Made {output}, {size_text(size)}. Give players the whole folder, in which they start {program}"
        )
    else:
        tell(f"Made {output}, {size_text(output.stat().st_size)}. Players unpack it, and start {program}")


def _check(needs: Needs) -> None:
    if not needs.backends:
        raise BuildError(f"the program would have no backend to open a window, so {backend_install_advice()}")
    for name, how in needs.game.libraries.items():
        if not (how.optional or name in sys.stdlib_module_names or name == "__main__" or find_spec(name)):
            raise BuildError(
                f"{how.place} imports {name}, which is not installed. "
                f"If the game never imports that as it plays, add --exclude {name}"
            )


def _plan(needs: Needs, arguments: argparse.Namespace, scratch: Path) -> dict[str, Any]:
    """What game.spec reads."""
    game = needs.game
    source, _ = target_parts(game.target)
    modules = [module_name(name) for name in game.modules if name != source]
    # PyInstaller would follow an import to what --exclude leaves out.
    whole = find_game(arguments.target, arguments.include) if arguments.exclude else game
    unwanted = [*map(module_name, whole.modules.keys() - game.modules.keys())]
    unwanted += [name for name in arguments.exclude if name in whole.libraries]
    # A script's name may be no module's, or be the launcher's, so its imports are followed in a copy.
    copies = []
    if script := game.modules.get(source):
        copies.append(str(shutil.copyfile(script, scratch / "p3d_script.py")))
    analysis = {
        "scripts": [launch.__file__, *copies],
        "pathex": [str(game.folder)],
        "hiddenimports": modules,
        "datas": [(str(scratch / launch.TARGET_FILE), ".")],
        "excludes": [*excluded_modules(needs), *unwanted],
        "hooksconfig": {"p3d": {"game": [arguments.target, arguments.include, arguments.exclude]}},
    }
    return {"name": game.name, "analysis": analysis, "origins": str(scratch / _ORIGINS)}


def _arrange(scratch: Path, name: str, folder: Path) -> str:
    """Moves the program into `folder`, with the licences beside it, and returns what a player starts."""
    made = scratch / "made"
    bundle = made / name / "_internal"
    shutil.move(bundle / "licenses", folder / "licenses")
    if sys.platform == "darwin":
        return Path(shutil.move(made / f"{name}.app", folder)).name
    if sys.platform == "linux":
        trim_for_linux(bundle)
        origins = json.loads((scratch / _ORIGINS).read_bytes())
        libraries = [Path(origins[path.name]) for path in bundle.iterdir() if path.name in origins]
        copy_system_licences(libraries, folder / "licenses")
    shutil.move(bundle, folder)
    (program,) = (made / name).iterdir()
    return Path(shutil.move(program, folder)).name
