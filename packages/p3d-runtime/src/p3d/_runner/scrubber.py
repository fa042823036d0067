"""Moving through time while a game is paused, by keys or by dragging the timeline."""

from p3d._devtools import debug_ui
from p3d._runner.timeline import Timeline
from p3d_core._app.events import Event, FocusLost, KeyDown, MouseDown, MouseMove, MouseUp
from p3d_core._geometry.area import Screen
from p3d_core._scene2d.primitives import Shape2d

_DIRECTIONS = {"left": -1, "right": 1}
_STEPS_BEFORE_REPEAT, _FAST = 18, 10


class Scrubber:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._pointer = 0.0, 0.0
        self.reset()

    def reset(self) -> None:
        self._wanted: int | None = None
        self._new_steps = 0
        self._arrow, self._held_steps = "", 0
        self._dragging = False
        self._scrub_keys: frozenset[str] = frozenset()
        """Keys pressed to move through time, which a single step of the game doesn't get."""

    def handle(self, event: Event, paused: bool) -> bool:
        """Act on an event before the timeline gets it. Returns true for a click on the bar, which it doesn't get."""
        timeline = self._timeline
        if isinstance(event, MouseMove):
            self._pointer = event.x, event.y
        if not paused:
            return False
        share, on_bar = debug_ui.place_on_timeline(timeline.screen, *self._pointer)
        match event:
            case KeyDown("left" | "right" as key) if not timeline.holds(key):
                self._arrow, self._held_steps, self._scrub_keys = key, 0, self._scrub_keys | {key}
                self._move(1)
            case KeyDown("home"):
                self._wanted = timeline.first
            case KeyDown("end"):
                self._wanted = timeline.last
            case MouseDown("left"):
                self._dragging = on_bar and timeline.history is not None
            case MouseUp("left") | FocusLost():
                self._dragging = False
        if self._dragging:
            self._wanted = round(timeline.first + share * (timeline.last - timeline.first))
        return self._dragging and isinstance(event, MouseDown)

    def _move(self, steps: int) -> None:
        timeline = self._timeline
        fast = timeline.holds("shift") or timeline.holds("right-shift")
        start = timeline.current if self._wanted is None else self._wanted
        wanted = start + _DIRECTIONS[self._arrow] * steps * (_FAST if fast else 1)
        self._wanted = min(max(wanted, timeline.first), timeline.last)
        # Scrubbing forward stops at the latest step that was played.
        if start == timeline.last and self._arrow == "right":
            self._new_steps += wanted - start

    def advance(self, steps: int, now: float) -> None:
        """Go where the player asked, in a frame as long as `steps`."""
        timeline = self._timeline
        if self._arrow and timeline.holds(self._arrow):
            # The frame of the press counts as one step however long it was, or a tap would repeat.
            self._held_steps += steps if self._held_steps else 1
            if self._held_steps > _STEPS_BEFORE_REPEAT:
                self._move(steps)
        else:
            self._arrow = ""
        wanted, new_steps, self._wanted, self._new_steps = self._wanted, self._new_steps, None, 0
        if new_steps:
            timeline.go_to(timeline.last)
        for _ in range(new_steps):
            if not timeline.state.stopped:
                timeline.step(now, self._scrub_keys)
            if timeline.ends_replay:
                break
        if wanted is not None and not new_steps:
            timeline.go_to(wanted)
            if wanted == timeline.last and self._held_steps > _STEPS_BEFORE_REPEAT:
                self._arrow = ""

    def panel(self, screen: Screen) -> Shape2d:
        timeline, history = self._timeline, self._timeline.history
        now, first, last = timeline.current, timeline.first, timeline.last
        place = f"step {now:,} · {timeline.state.time:.2f} s"
        title = "End of the replay" if timeline.ends_replay else "Paused"
        if history is None or history.failure:
            note = f"No way back: {history.failure}" if history else "To go back in time: p3d run --rewind"
            keys = [("F8", "go on"), ("Right", "one step"), ("Shift", "× 10")]
            return debug_ui.timeline(screen, title, place, keys, note)
        if now < last:
            title = f"{timeline.latest.time - timeline.state.time:.2f} s back"
        keys = [("F8", "play from here"), ("Left Right", "step"), ("Shift", "× 10"), ("Home End", "jump")]
        return debug_ui.timeline(
            screen, title, place, keys, (now - first) / (last - first) if last > first else 1.0
        )
