"""The flags that the demos share."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("backend", ["web", "svg"])
def test_a_set_number_of_frames_does_not_wait_for_a_page(tmp_path, backend):
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    start = "import sys, webbrowser; webbrowser.open = str; from p3d_apps.isometric._main import main; sys.exit(main())"
    command = [sys.executable, "-c", start, "--frames", "2", "--size", "64x48", "--backend", backend]
    assert subprocess.run(command, cwd=tmp_path, env=environment, timeout=120).returncode == 0
