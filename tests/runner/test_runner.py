"""The runner under a driver like a browser's, which never sleeps or polls."""

import threading
from types import SimpleNamespace

import pytest

import p3d
from p3d._devtools.app_capture import capture_program
from p3d._devtools.debug_keys import DebugKeys
from p3d._devtools.raytrace_preview import RaytracePreview
from p3d._runner.runner import Runner
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d_core._app.program import first_state
from support.scripted import Window, logger, tap


def start(program):
    window, clock = Window(), SimpleNamespace(perf_counter=lambda: 0.0)
    window.size, window.poll = program.size, None
    state = first_state(program, p3d.Computer(p3d.Screen(*program.size)))
    timeline = Timeline(state, ReplayOptions(), clock, 0)
    debug = DebugKeys(program.rendering, True, clock, RaytracePreview(window))
    return Runner(timeline, window, debug, clock), timeline, window


@pytest.mark.parametrize("hertz", [30, 60, 120, 144])
def test_an_app_takes_sixty_steps_a_second_and_loses_no_event_at_any_rate_of_ticks(hertz):
    runner, timeline, window = start(logger())
    for tick in range(2 * hertz + 1):
        assert runner.tick([p3d.Wheel(1)] if tick <= hertz else [], tick / hertz)
    log = timeline.state.model
    assert len(log) == pytest.approx(120, abs=1)
    assert sum(computer.mouse.wheel for computer in log) == hertz + 1
    assert len(window.frames) == pytest.approx(2 * min(hertz, 60) + 1, abs=1)


def test_a_big_bang_keeps_its_frame_delay_and_gets_the_drivers_time():
    program = capture_program(
        lambda: p3d.big_bang3d([], on_frame=lambda log, n, t: [*log, t], frame_delay=50)
    )
    runner, timeline, _ = start(program)
    for tick in range(18):
        runner.tick([], tick / 100)
    assert timeline.state.model == pytest.approx([10, 60, 110, 160])


def test_ray_tracing_with_no_threads_fails_and_the_game_goes_on(monkeypatch, capsys):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    runner, _, window = start(logger())
    assert all(runner.tick(events, tick / 60) for tick, events in enumerate([[], tap("f7"), []]))
    assert (len(window.frames), "can't start new thread" in capsys.readouterr().err) == (3, True)
