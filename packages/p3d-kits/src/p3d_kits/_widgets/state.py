"""What a panel remembers of the player between steps, and the draft of it that one step changes."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import p3d
from p3d_kits._widgets.control import Control, Look
from p3d_kits._widgets.editing import Caret
from p3d_kits._widgets.layout import Contents, Layout, layout_of
from p3d_kits._widgets.text_field import TextField


class Grab(NamedTuple):
    """A press of the left button that is still held."""

    kind: str
    """`control` acts on one, `undecided` may yet become `scroll`, `thumb` is on the scroll bar, and `outside` is
    the game's."""
    target: int | None = None
    """The index of the control that it began on."""
    x: float = 0
    y: float = 0
    scroll: float = 0


class Held(NamedTuple):
    """The key or pad button that was pressed last, while it is down."""

    key: str
    by_pad: bool
    steps: int = 0


@dataclass(slots=True, unsafe_hash=True)
class State:
    """Only a `Draft` changes one, and only its own copy."""

    focus: int | None = None
    caret: Caret = Caret()  # noqa: RUF009 (immutable)
    engaged: bool = False
    scroll: float = 0
    pointer: tuple[float, float] | None = None
    """Where it is, if that is over the panel or it drags something."""
    hover: int | None = None
    grab: Grab | None = None
    last_press: int | None = None
    """The step of the last click in the focused text field."""
    held: Held | None = None
    stick: str = ""
    hears_keys: bool = True
    chosen: bool | None = None
    """True after a click on the panel, false after one in another view, and `None` before either."""
    clicked: frozenset[Hashable] = frozenset()
    changed: frozenset[Hashable] = frozenset()
    wants_mouse: bool = False
    took_keys: bool = False
    step: int = field(default=-1, compare=False)
    """That of the last `after`. A gap says that the panel was put aside."""

    @property
    def at_rest(self) -> bool:
        """Whether a step with no input leaves it as it is."""
        busy = self.clicked or self.changed or self.took_keys or self.grab or self.held or self.stick
        return not busy and self.wants_mouse == (self.pointer is not None)


class Draft:
    """A panel in the middle of a step."""

    def __init__(self, contents: Contents, state: State, screen: p3d.Screen) -> None:
        self.contents, self.screen = contents, screen
        self.state = replace(state, clicked=frozenset(), changed=frozenset(), took_keys=False)

    @property
    def layout(self) -> Layout:
        return layout_of(self.contents, self.screen)

    @property
    def focused(self) -> Control | None:
        return None if self.state.focus is None else self.contents.controls[self.state.focus]

    def look(self, index: int) -> Look:
        layout = self.layout
        return Look(layout.theme, layout.boxes[index].width, layout.boxes[index].height)

    def focus(self, index: int | None) -> None:
        if index != self.state.focus:
            self.state.focus, self.state.engaged, self.state.last_press = index, False, None
            self.state.caret = caret_for(self.focused)

    def put(self, control: Control) -> None:
        """In place of the focused one."""
        if self.state.focus is not None and control != self.focused:
            self.contents = with_control(self.contents, self.state.focus, control)
            self.state.changed |= {control.key}

    def edit(self, text: str, caret: Caret) -> None:
        if isinstance(control := self.focused, TextField) and self.state.focus is not None:
            self.put(control := control._with(text))
            # With a new selection, the same text may be copied again.
            caret = caret if caret.at == caret.anchor else caret._replace(copied="")
            self.state.caret = control._scrolled(self.look(self.state.focus), caret)

    def scroll_to(self, offset: float) -> None:
        self.state.scroll = min(max(offset, 0), self.layout.overflow)

    def reveal(self) -> None:
        """Scroll as little as brings the focused control into sight."""
        if self.state.focus is not None and (layout := self.layout).overflow:
            box = layout.boxes[self.state.focus]
            reach = box.height / 2 + 2 * layout.theme.padding
            least, most = self.screen.bottom + reach - box.y, self.screen.top - reach - box.y
            self.scroll_to(min(max(self.state.scroll, least), most))


def with_control(contents: Contents, index: int, control: Control) -> Contents:
    return contents._replace(controls=(*contents.controls[:index], control, *contents.controls[index + 1 :]))


def caret_for(control: Control | None) -> Caret:
    """That of a control which gets the focus."""
    return Caret().moved(len(control.value)) if isinstance(control, TextField) else Caret()
