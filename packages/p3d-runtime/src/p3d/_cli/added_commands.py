"""The commands that other packages add.

An entry point of the group `p3d.commands` has the command's name, and names a module with `PURPOSE`, a line for
the help, `add_arguments(parser)` and `run(arguments)`.
"""

import argparse
from collections.abc import Callable, Collection
from importlib import metadata

from p3d._cli.report import UsageError, say
from p3d._system.install_advice import OWN_COMMANDS, install_advice

GROUP = "p3d.commands"


def add_commands(
    new_parser: Callable[[str, str], argparse.ArgumentParser], built_in: Collection[str], wanted: str | None
) -> None:
    """Add each that is installed. `wanted` is the user's first word, and for a built-in one nothing is loaded."""
    if wanted in built_in:
        return
    entries = {each.name: each for each in metadata.entry_points(group=GROUP) if each.name not in built_in}
    if wanted in OWN_COMMANDS and wanted not in entries:
        extra = OWN_COMMANDS[wanted]
        raise UsageError(f"`p3d {wanted}` needs the package p3d-{extra}: {install_advice(extra)}")
    for name in [wanted] if wanted is not None and wanted in entries else sorted(entries):
        try:
            module = entries[name].load()
        except ImportError as error:
            problem = f"the command {name} can't be loaded: {error}"
            if name == wanted:
                raise UsageError(problem) from None
            say(f"warning: {problem}")
            continue
        parser = new_parser(name, module.PURPOSE)
        parser.set_defaults(added_command=module.run)
        module.add_arguments(parser)
