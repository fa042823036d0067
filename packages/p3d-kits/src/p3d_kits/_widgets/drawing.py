"""A panel as 2D shapes. One that looks the same is the very same shape, which the HUD need not place again."""

import functools
from typing import NamedTuple

import p3d
from p3d_kits._widgets.control import Control, Look
from p3d_kits._widgets.editing import Caret
from p3d_kits._widgets.keys import CLICK_KEYS
from p3d_kits._widgets.layout import Contents, Layout, layout_of
from p3d_kits._widgets.state import State
from p3d_kits._widgets.text_field import TextField


class _Shown(NamedTuple):
    """The part of a `State` that shows."""

    focus: int | None
    hover: int | None
    pressed: int | None
    engaged: bool
    caret: Caret | None
    scroll: int


def panel_shape(contents: Contents, state: State, screen: p3d.Screen) -> p3d.Shape2d:
    pressed = None
    if state.grab and state.grab.target == state.hover:
        pressed = state.hover
    elif state.held and state.held.key in CLICK_KEYS:
        pressed = state.focus
    caret = state.caret if state.hears_keys or state.engaged else None
    return _drawn(
        contents, _Shown(state.focus, state.hover, pressed, state.engaged, caret, round(state.scroll)), screen
    )


@functools.lru_cache(32)
def _drawn(contents: Contents, shown: _Shown, screen: p3d.Screen) -> p3d.Shape2d:
    layout = layout_of(contents, screen)
    shapes, scroll = _card(layout), min(shown.scroll, layout.overflow)
    for k, (control, box) in enumerate(zip(contents.controls, layout.boxes, strict=True)):
        focused = k == shown.focus
        if focused or abs(box.y + scroll) < screen.top + box.height:
            typing = isinstance(control, TextField)
            look = Look(
                *(layout.theme, box.width, box.height, focused),
                hovered=k == shown.hover,
                pressed=k == shown.pressed and not typing,
                engaged=focused and shown.engaged,
                caret=shown.caret if focused and typing else None,
            )
            shapes.append(_control(control, look).move(box.x, box.y))
    scrolled = p3d.group(shapes).move_y(scroll)
    return p3d.group([scrolled, _thumb(layout, screen, scroll)]) if layout.overflow else scrolled


@functools.lru_cache(256)
def _control(control: Control, look: Look) -> p3d.Shape2d:
    return p3d.group(control._shapes(look))


def _card(layout: Layout) -> list[p3d.Shape2d]:
    theme, (x, y, w, h), background = layout.theme, layout.card, layout.theme.style.background
    if background is None:
        return []
    corner = theme.corner * 1.75
    if len(background) == 4:
        return [p3d.rectangle(theme.base, w, h, corner=corner).fade(background[3] / 255).move(x, y)]
    # The rim sets the panel off from a scene of its own colour.
    rim = p3d.rectangle(theme.shade(0.22), w, h, corner=corner)
    return [rim.move(x, y), p3d.rectangle(theme.base, w - 2, h - 2, corner=max(corner - 1, 0)).move(x, y)]


def _thumb(layout: Layout, screen: p3d.Screen, scroll: float) -> p3d.Shape2d:
    theme, card = layout.theme, layout.card
    track = max(screen.height - 4 * theme.padding, 1)
    length = round(track * screen.height / (screen.height + layout.overflow))
    thumb = p3d.rectangle(theme.shade(0.5), 4, length, corner=2)
    return thumb.move(
        card.x + (card.width - theme.padding) / 2, (track - length) * (0.5 - scroll / layout.overflow)
    )
