"""`p3d build --web`: a static site in which the game runs."""

import argparse
from dataclasses import replace
from pathlib import Path

from p3d._cli.report import say
from p3d._system.atomic import writing
from p3d._system.console import tell
from p3d_build.archives import Files, write_files, zipped
from p3d_build.errors import BuildError
from p3d_build.game.contents import Game, find_game, size_text
from p3d_build.game.folder import IMAGES
from p3d_build.game.naming import storage_name
from p3d_build.index_page import index_page
from p3d_build.output import check_output, replacing_output
from p3d_build.playground.site import playground_files
from p3d_build.site.bytecode import can_compile
from p3d_build.site.libraries import COMPILED
from p3d_build.site.parts import OPTIONAL
from p3d_build.site.runtime import modules_of, runtime_files
from p3d_build.wheels import PYTHON


def build(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    check_output(output)
    game = find_game(arguments.target, arguments.include, arguments.exclude)
    files = site_files(game, playground=arguments.playground)
    with replacing_output(output) as folder, writing(output):
        write_files(folder, files)
    tell(game.listing())
    named = (
        f"the name {game.store!r}" if game.store else "its folder here, since its code spells out no title"
    )
    tell(f"Browsers find this game's saves by {game.target} and {named}. To keep them, change neither.")
    for note in game.notes:
        say(f"warning: {note}")
    if not can_compile():
        tell(f"The page starts sooner if it is built with Python {PYTHON}, or where Node.js is installed.")
    if output.is_dir():
        size = size_text(sum(map(len, files.values())))
        tell(f'Made {output}, {size}. To play it, run: python -m http.server -b 127.0.0.1 -d "{output}"')
    else:
        tell(f"Made {output}, {size_text(output.stat().st_size)}.")


def site_files(game: Game, *, playground: bool = False) -> Files:
    if compiled := [name for name in game.modules if COMPILED.search(name)]:
        raise BuildError(
            f"the game imports {compiled[0]}, which is compiled for this system and not for a browser"
        )
    try:
        contents = {name: path.read_bytes() for name, path in {**game.modules, **game.assets}.items()}
    except OSError as error:
        raise BuildError(f"can't read {error.filename}: {error.strerror}") from None
    needs = [need for need in OPTIONAL if f"p3d_{need}" in game.libraries]
    needs += ["images"] * _may_read_images(game, contents)
    if playground:
        # Both pages run on the playground's Python, which has every part. The game's page loads only those it needs.
        whole = runtime_files(OPTIONAL, game.libraries)
        runtime = replace(whole, modules=modules_of(needs))
        files = playground_files(whole, "playground.html", game.name)
    else:
        runtime = runtime_files(needs, game.libraries, contents)
        files = runtime.files
    archive = zipped(contents)
    sizes = runtime.sizes | {"game.zip": len(archive)}
    config = {"target": game.target, "title": game.name, "sizes": sizes, "modules": runtime.modules}
    config["storage"] = storage_name(game.store, game.target, game.folder)
    return files | {"game.zip": archive, "index.html": index_page(game.name, config, playground=playground)}


def _may_read_images(game: Game, contents: Files) -> bool:
    """From a file, a model, an address or its own code. The decoder adds half to the size of a site."""
    return (
        any(name.lower().endswith((*IMAGES, ".glb", ".gltf", ".3mf")) for name in game.assets)
        or any(
            text.startswith(("http://", "https://")) or text.lower().endswith(IMAGES) for text in game.strings
        )
        or any(b"embedded_texture" in contents[name] for name in game.modules)
    )
