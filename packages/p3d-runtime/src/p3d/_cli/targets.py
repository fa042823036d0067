"""From the TARGET on a command line to an app or a big bang."""

import ast
import importlib
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from p3d._cli.report import UsageError
from p3d._devtools.app_capture import capture_program
from p3d._formats.models.load import READERS, load_model
from p3d._runner.model_viewer import playing_app
from p3d._runner.show import orbit_app
from p3d._system.inputs import protect
from p3d_core import checks
from p3d_core._animation.model import Model
from p3d_core._app.apps import AN_APP, App
from p3d_core._app.program import Program

_SCRIPTS = (".py", ".pyw")


def load_target(target: str, clip: str | None = None) -> Program:
    """The program of a script, the app of `module:name` or `script.py:name`, or one that shows a model."""
    if is_model(target):
        model, title = load_model(target), Path(target).name
        number = clip_number(model, target, clip)
        return playing_app(model, number, title, captions=True) if model.clips else orbit_app(model, title)
    source, name = target_parts(target)
    path = Path(source)
    if path.suffix.lower() in _SCRIPTS:
        module, played = _run_script(path, name)
        return played if played and not name else _app_in(module, source, name or "app")
    if name:
        return _app_in(_import(source), source, name)
    kinds = f"a .py script, module:name, or a model ({', '.join(READERS)})"
    raise UsageError(f"{target!r} is no target: give {kinds}")


def is_model(target: str) -> bool:
    return Path(target).suffix.lower() in READERS


def clip_number(model: Model, target: str, clip: str | None) -> int | None:
    """Of the clip that `--clip` names, or counts from 0."""
    names = list(model.clips)
    if clip is None:
        return None
    if clip in names:
        return names.index(clip)
    if clip in map(str, range(len(names))):
        return int(clip)
    choice = ", ".join(f"{number} {name!r}" for number, name in enumerate(names))
    raise UsageError(
        f"{target} has no clip {clip!r}: " + (f"choose from {choice}" if names else "it has none")
    )


def as_typed(path: str, folder: Path) -> str:
    """A path that was typed in `folder`, which a script may have left since."""
    return path if Path.cwd() == folder else str(folder / Path(path).expanduser())


def script_of(target: str) -> Path | None:
    path = Path(target_parts(target)[0])
    return path if path.suffix.lower() in _SCRIPTS else None


def script_name(path: Path) -> str:
    """Its own name if that is free, so that a neighbour that imports the script gets this same module."""
    taken = path.stem in sys.modules or path.stem in sys.stdlib_module_names or "." in path.stem
    return "__p3d_script__" if taken else path.stem


def target_parts(target: str) -> tuple[str, str]:
    source, _, name = target.rpartition(":")
    return (source, name) if source and name.isidentifier() else (target, "")


def _search_first(folder: Path) -> None:
    if sys.path[:1] != [str(folder)]:
        sys.path.insert(0, str(folder))


def _run_script(path: Path, name: str) -> tuple[ModuleType, Program | None]:
    """Run it as `python` would, but not as `__main__`. Returns its module, and any program that it plays."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    protect(path)
    loader = SourceFileLoader(script_name(path), str(path.absolute()))
    module = module_from_spec(ModuleSpec(loader.name, loader))
    module.__file__ = loader.path
    sys.modules[module.__name__] = module
    _search_first(path.resolve().parent)
    sys.argv = [str(path)]
    code = compile(source, module.__file__, "exec")

    def run() -> None:
        exec(code, module.__dict__)
        # A big bang has no value to put in `app`, so its call is looked for under `__main__` too.
        if not (name or any(isinstance(value, App) for value in vars(module).values())):
            exec(compile(_big_bang_blocks(source), loader.path, "exec"), module.__dict__)

    try:
        return module, capture_program(run)
    except SystemExit as ending:
        # Status 0 would tell that the command has done its work, when only the script has ended.
        if ending.code not in (None, 0):
            raise
        return module, None


def _big_bang_blocks(source: bytes) -> ast.Module:
    """What a script has under `if __name__ == "__main__":`, if it calls `big_bang3d` anywhere."""
    tree = ast.parse(source)
    kept: list[ast.stmt] = []
    if any(
        ast.unparse(each.func).endswith("big_bang3d") for each in ast.walk(tree) if isinstance(each, ast.Call)
    ):
        for each in tree.body:
            if isinstance(each, ast.ImportFrom) and each.module == "__future__":
                kept.append(each)
            elif isinstance(each, ast.If) and ast.unparse(each.test) == "__name__ == '__main__'":
                kept += each.body
    return ast.Module(kept, [])


def _import(name: str) -> ModuleType:
    if not all(map(str.isidentifier, name.split("."))):
        raise UsageError(
            f"{name!r} is not the name of a module: write package.module:name, or script.py:name"
        )
    _search_first(Path.cwd())
    sys.argv = [name]
    try:
        played = capture_program(lambda: importlib.import_module(name))
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise UsageError(f"there is no module {name!r}, installed or in this folder") from None
    if played:
        raise UsageError(f"importing {name} plays an app: put that under `if __name__ == '__main__':`")
    return sys.modules[name]


def _app_in(module: ModuleType, source: str, name: str) -> App[Any]:
    if not hasattr(module, name):
        apps = [key for key, value in vars(module).items() if isinstance(value, App)]
        fix = f"add `{name} = p3d.game3d(...)` or another app, or call big_bang3d, outside `if __name__ == '__main__'`"
        raise UsageError(
            f"{source} has no module-level `{name}`: " + (f"try {source}:{apps[0]}" if apps else fix)
        )
    app = getattr(module, name)
    if not isinstance(app, App):
        raise UsageError(f"`{name}` in {source} must be {AN_APP}, got {checks.describe(app)}")
    return app
