"""Runs before the program's own script. It shares that script's globals, so it leaves no names there."""

from p3d_build.app.frozen.startup import start

start()
del start
