"""Typing areas: what a window is told of them, and a panel in real windows."""

import json
import sys
from contextlib import closing
from unittest import mock

import pygame
import pytest

import p3d
from p3d import Compose, KeyDown, KeyUp, Text
from p3d._formats.replays import read_replay
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d.backend import TypingArea, TypingTracker
from p3d_core._app.program import AppState
from p3d_software._input import Input
from support import panels
from support.pages import serving
from support.scripted import CAMERA, Clock, Window, logger, tap

ACTIVE = [TypingArea(0, 0, 9, 9, True, "chosen")]


def test_a_window_is_told_once_where_an_area_is_in_its_own_logical_pixels(run):
    area = p3d.group([p3d.typing_area(100, 20, selected="a").move(10, 30)])
    views = [p3d.View(CAMERA, p3d.split(4)[3], p3d.hud(area))]
    window = Window(density=2)
    window.expect_typing = mock.Mock()
    run(p3d.split3d(lambda c, m: views, lambda c, m: m, 0, size=(400, 400)), window, 3)
    window.expect_typing.assert_called_once_with((TypingArea(260, 260, 100, 20, True, "a"),))


def test_the_clipboard_is_used_only_in_an_active_area_and_by_the_letter_on_the_key():
    read, write = mock.Mock(return_value="a\r\nb\n"), mock.Mock()
    tracker = TypingTracker(read, write)
    assert (tracker.press("v", "v", command=True, shift=False), read.called) == ([KeyDown("v")], False)
    tracker.follow(ACTIVE)
    for key, letter in [(".", "v"), ("v", "м")]:
        assert tracker.press(key, letter, command=True, shift=False) == [
            KeyDown("v"),
            KeyUp("v"),
            Text("a b"),
        ]
    tracker.press("i", "c", command=True, shift=False)
    write.assert_called_once_with("chosen")


@pytest.mark.parametrize(("letter", "left"), [("c", "Ada"), ("x", "")])
@pytest.mark.parametrize("by_player", [True, False])
def test_what_is_selected_and_copied_within_one_frame_reaches_the_clipboard(run, letter, left, by_player):
    clipboard = []
    tracker = TypingTracker(str, clipboard.append)
    tracker.follow([TypingArea(0, 0, 9, 9, True, "")])
    copying = tracker.press(letter, letter, command=True, shift=False) if by_player else tap(letter)
    window = Window({1: [KeyDown("ctrl"), *tap("a"), *copying]})
    window.expect_typing = tracker.follow
    form = panels.FORM.with_value("Name", "Ada").with_focus("Name")
    form = run(p3d.game3d(panels.view, lambda computer, panel: panel.after(computer), form), window, 4)
    assert (form["Name"], clipboard) == (left, ["Ada"] * by_player)


def test_the_unfinished_text_of_sdl_is_reported_only_in_an_active_area(monkeypatch):
    monkeypatch.setattr(pygame.key, "set_text_input_rect", mock.Mock())
    listener, event = Input(), pygame.event.Event(pygame.TEXTEDITING, text="ni")
    assert list(listener.translate(event, (9, 9))) == []
    listener.expect_typing(ACTIVE)
    assert list(listener.translate(event, (9, 9))) == [Compose("ni")]


@pytest.mark.parametrize(("event", "version"), [(Text("a"), 1), (Compose("ni"), 2)])
def test_a_replay_needs_version_2_only_for_an_input_method(run, tmp_path, event, version):
    path = tmp_path / "run.jsonl"
    log = run(logger(), Window({1: [event]}), 4, replay_options=ReplayOptions(path))
    again = run(logger(), Window(), replay_options=ReplayOptions(replay=read_replay(path)))
    assert [(each, each.events) for each in again] == [(each, each.events) for each in log]
    assert log[-1].keyboard.composing == "ni" * (version - 1)
    assert json.loads(path.read_text().splitlines()[0])["version"] == version


def test_typing_is_rewound_and_replayed_through_a_held_backspace(run, tmp_path):
    form, path = panels.FORM.with_focus("Name"), tmp_path / "run.jsonl"
    app = p3d.game3d(panels.view, lambda computer, panel: panel.after(computer), form)
    events = {1: [Text("Lovelace")], 3: [KeyDown("backspace")], 32: [KeyUp("backspace"), Compose("e")]}
    state, forms = AppState(app, p3d.Computer(p3d.Screen(*panels.SIZE)), form), []
    with closing(Timeline(state, ReplayOptions(path, rewind=True), Clock(), 0)) as timeline:
        for step in range(35):
            forms.append(timeline.state.model)
            for event in events.get(step, ()):
                timeline.queue(event, paused=False)
            timeline.step(0)
        for step in reversed(range(35)):
            timeline.go_to(step)
            assert timeline.state.model == forms[step]
        timeline.go_to(35)
    assert [forms[step]["Name"] for step in (2, 4, 34)] == ["Lovelace", "Lovelac", "Love"]
    assert run(app, Window(), replay_options=ReplayOptions(replay=read_replay(path))) == forms[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
@pytest.mark.parametrize("backend", ["software", "gl"])
def test_a_form_is_filled_in_a_real_window(display, tmp_path, backend, request):
    if backend == "gl":
        request.getfixturevalue("gl")
    with serving(
        tmp_path, panels.__file__, backend, environment=display.environment, has_window=True
    ) as game:

        def expect(key, value):
            game.wait_for(lambda: game.records() and game.records()[-1][key] == value, f"{key} = {value!r}")

        window = game.wait_for(lambda: display.find_window(panels.TITLE), "the window")
        window.focus()
        window.point_at(*panels.pixel_of("Name"))
        display.xdotool("click", 1)
        expect("focus", "Name")
        display.xdotool("type", "Ada!")
        display.xdotool("key", "Tab")
        expect("focus", "Volume")
        display.xdotool("key", "Right", "Up", "shift+Home")
        expect("focus", "Name")
        # The window learns of the selection from the next frame.
        for _ in range(2):
            count = len(game.records())
            display.xdotool("key", "F9")
            game.wait_for(lambda count=count: len(game.records()) > count, "a step")
        display.xdotool("key", "ctrl+c", "End", "ctrl+v")
        expect("Name", "Ada!Ada!")
        display.xdotool("keydown", "BackSpace")
        try:
            expect("Name", "")
        finally:
            display.xdotool("keyup", "BackSpace")
        expect("Volume", 0.05)
        window.point_at(*panels.pixel_of("Quit"))
        display.xdotool("click", 1)
        assert (game.status(), game.output("err")) == (0, "")
