"""Gamepads behave alike in both windows."""

import json
import subprocess
import sys

import pytest

from support import pad_rig
from support.display import PATIENCE


@pytest.fixture(scope="module", params=["software", "gl"])
def backend(request):
    if request.param == "gl":
        request.getfixturevalue("gl")
    return request.param


@pytest.fixture(scope="module")
def seen(display, backend):
    command = [sys.executable, "-P", "-W", "error", pad_rig.__file__, backend]
    result = subprocess.run(
        command, env=display.environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def each(pads, field):
    return [pad[field] for pad in pads]


def axes(pad):
    return [*pad["left_stick"], *pad["right_stick"], pad["left_trigger"], pad["right_trigger"]]


def test_there_are_always_four(seen):
    assert each(seen["none"], "connected") == [False] * 4
    assert each(seen["five"], "connected") == [True] * 4
    assert [axes(pad) for pad in seen["five"]] == [[0] * 6] * 4


def test_every_button_has_its_name_and_its_pad(seen):
    for button in pad_rig.BUTTONS:
        assert each(seen[button], "buttons") == each(seen[button], "pressed") == [[], [], [button], []]


def test_sdl_keeps_a_tap_between_two_frames(seen, backend):
    # glfw tells only what is held at the moment.
    kept = [["b"]] if backend == "software" else [["b"], []]
    assert seen["tap"][3]["pressed"] == seen["tap"][3]["released"] in kept


def test_sticks_have_y_up_and_a_dead_zone(seen):
    assert axes(seen["pushed"][0]) == [0] * 6
    assert axes(seen["pushed"][1]) == pytest.approx([0.3, 0.4, -1, 0, 1, 0.5], abs=1e-3)


def test_pads_rest_while_the_focus_is_away(seen):
    assert (seen["away"][1]["released"], axes(seen["away"][1])) == (["x"], [0] * 6)
    assert each(seen["still away"], "buttons") == [[]] * 4
    assert each(seen["returned"], "buttons") == [[], ["x"], [], ["y"]]
    assert axes(seen["returned"][1]) == axes(seen["pushed"][1])


def test_unplugging_releases_one_pad_and_renumbers_none(seen):
    assert each(seen["unplugged"], "connected") == [True, False, True, True]
    assert (seen["unplugged"][1]["released"], axes(seen["unplugged"][1])) == (["x"], [0] * 6)
    assert each(seen["replugged"], "buttons") == [[], ["start"], [], ["y"]]
