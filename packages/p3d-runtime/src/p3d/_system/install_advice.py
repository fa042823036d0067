"""What error messages say about installing. Nothing else spells out a command or lists p3d's own backends."""

# Each of these is the package p3d-NAME, and the extra NAME of the repository's root.
OWN_BACKENDS = ("gl", "raytrace", "software", "svg", "web")
# The one to recommend, since it needs no GPU.
PORTABLE_BACKEND = "software"
# Which of them writes each suffix, for `save` and for `record`.
OWN_EXPORTERS = {"save": {".svg": "svg", ".html": "web"}, "record": {".html": "web"}}
# The extra that brings each of the commands which the runtime lacks.
OWN_COMMANDS = {"build": "build", "playground": "build"}


def install_advice(extra: str) -> str:
    """The end of an error message, with the commands that install one of p3d's own extras.

    >>> print(install_advice("gl"))
    in a clone of p3d, use `uv run --extra gl`, or run `pip install ".[gl]"`
    """
    # By path, since a bare name could fetch a stranger's package from the index.
    return f'in a clone of p3d, use `uv run --extra {extra}`, or run `pip install ".[{extra}]"`'


def backend_install_advice(name: str = PORTABLE_BACKEND) -> str:
    return f"install p3d-{name}: {install_advice(name)}"
