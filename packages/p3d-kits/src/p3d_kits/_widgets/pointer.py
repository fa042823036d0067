"""What the mouse or a finger does to a panel."""

import p3d
from p3d_kits._widgets.buttons import KeyChoice
from p3d_kits._widgets.editing import Caret, word_around
from p3d_kits._widgets.slider import Slider
from p3d_kits._widgets.state import Draft, Grab
from p3d_kits._widgets.text_field import TextField

# How far a finger moves, in pixels, before its tap is a drag.
_SLOP = 8
_DOUBLE_CLICK_STEPS = 24
_PIXELS_PER_NOTCH = 50


class Pointer:
    """Follows the pointer through the events of one step."""

    def __init__(self, draft: Draft, computer: p3d.Computer, area: p3d.Area) -> None:
        self._draft, self._state, self._computer = draft, draft.state, computer
        screen, mouse = computer.screen, computer.mouse
        self._centre = (area.x + area.w / 2 - 0.5) * screen.width, (area.y + area.h / 2 - 0.5) * screen.height
        self._x, self._y = mouse.x - self._centre[0], mouse.y - self._centre[1]
        if self._state.pointer and any(isinstance(event, p3d.MouseMove) for event in computer.events):
            self._x, self._y = self._state.pointer
        # Until the pointer does something, its place may be only the default: the middle of the window.
        self._seen = self._state.pointer is not None
        self._pressed_on: bool | None = None
        """Whether this step's press, if there was one, was on the panel."""

    def hear(self, event: object, shift: bool) -> None:
        match event:
            case p3d.MouseMove(x, y):
                self._x, self._y = x - self._centre[0], y - self._centre[1]
                self._drag()
            case p3d.MouseDown(button):
                self._pressed_on = self._pressed_on or self._over
                if button == "left":
                    self._press(shift)
            # A finger that is lifted after a swipe hovers over nothing.
            case p3d.MouseUp("left") if self._state.grab and self._state.grab.kind == "scroll":
                self._state.grab, self._seen = None, False
                return
            case p3d.MouseUp("left"):
                self._release()
            case p3d.Wheel(amount):
                if self._over:
                    self._draft.scroll_to(self._state.scroll - amount * _PIXELS_PER_NOTCH)
            case p3d.FocusLost():
                self._state.grab = None
                return
            case _:
                return
        self._seen = True

    def finish(self) -> None:
        state = self._state
        # A panel that was hidden during a press has missed its end.
        if not self._computer.mouse.down:
            state.grab = None
        grab, over = state.grab, self._seen and self._over
        own = over if grab is None else grab.kind != "outside"
        state.pointer = (self._x, self._y) if own else None
        state.hover = self._target if own and (grab is None or grab.target == self._target) else None
        state.wants_mouse = own if self._pressed_on is None else self._pressed_on

    @property
    def _in_view(self) -> bool:
        screen = self._draft.screen
        return screen.left <= self._x < screen.right and screen.bottom <= self._y < screen.top

    @property
    def _over(self) -> bool:
        return self._in_view and self._draft.layout.card.holds(self._x, self._y - self._state.scroll)

    @property
    def _target(self) -> int | None:
        controls, y = self._draft.contents.controls, self._y - self._state.scroll
        under = (k for k, box in enumerate(self._draft.layout.boxes) if box.holds(self._x, y))
        return next((k for k in under if controls[k]._focusable and self._in_view), None)

    def _press(self, shift: bool) -> None:
        draft, state, layout, index = self._draft, self._state, self._draft.layout, self._target
        state.engaged = False
        if self._over or not self._in_view:
            state.chosen = self._over
        if not self._over:
            state.grab = Grab("outside")
            if isinstance(draft.focused, TextField):
                draft.focus(None)
            return
        kind = "undecided" if layout.overflow else "control"
        if layout.overflow and self._x > layout.card.x + layout.card.width / 2 - layout.theme.padding:
            kind = "thumb"
        state.grab = Grab(kind, index, self._x, self._y, state.scroll)
        if kind == "control":
            self._begin(index, self._x, shift)

    def _begin(self, index: int | None, x: float, shift: bool = False) -> None:
        """The press is known to be for a control."""
        if index is None:
            return
        draft, state, step = self._draft, self._state, self._computer.step
        had_focus, x = state.focus == index, x - draft.layout.boxes[index].x
        draft.focus(index)
        if isinstance(control := draft.focused, Slider):
            draft.put(control._clicked(draft.look(index), x))
        elif isinstance(control, TextField):
            shown = state.caret if had_focus else Caret()
            caret = shown.moved(control._place_at(draft.look(index), shown, x), shift and had_focus)
            if (
                state.last_press is not None
                and step - state.last_press < _DOUBLE_CLICK_STEPS
                and caret == shown
            ):
                caret, state.grab = word_around(control.value, caret), Grab("control")
            draft.edit(control.value, caret)
            state.last_press = step

    def _drag(self) -> None:
        draft, state, grab = self._draft, self._state, self._state.grab
        if grab is None or grab.kind == "outside":
            return
        dx, dy = self._x - grab.x, self._y - grab.y
        if grab.kind == "undecided" and max(abs(dx), abs(dy)) > _SLOP:
            state.grab = grab = (
                grab._replace(kind="control")
                if abs(dx) > abs(dy)
                else grab._replace(kind="scroll", target=None)
            )
            self._begin(grab.target, grab.x)
        if grab.kind == "scroll":
            draft.scroll_to(grab.scroll + dy)
        elif grab.kind == "thumb":
            draft.scroll_to(grab.scroll - dy * draft.layout.card.height / draft.screen.height)
        elif grab.kind == "control" and grab.target is not None and grab.target == state.focus:
            look, x = draft.look(grab.target), self._x - draft.layout.boxes[grab.target].x
            if isinstance(control := draft.focused, Slider):
                draft.put(control._clicked(look, x))
            elif isinstance(control, TextField):
                draft.edit(control.value, state.caret.moved(control._place_at(look, state.caret, x), True))

    def _release(self) -> None:
        draft, state, grab = self._draft, self._state, self._state.grab
        if grab and grab.kind == "undecided":
            self._begin(grab.target, grab.x)
        state.grab, control = None, draft.focused
        if grab is None or grab.target is None or control is None or isinstance(control, Slider | TextField):
            return
        if grab.target == state.focus == self._target:
            draft.put(control._clicked(draft.look(grab.target), self._x - draft.layout.boxes[grab.target].x))
            state.clicked |= {control.key}
            state.engaged = isinstance(control, KeyChoice)
