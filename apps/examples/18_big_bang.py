"""A game made of callbacks. Space holds the cube still, the wheel zooms, and Escape ends it."""

from typing import NamedTuple

import p3d

CUBE = p3d.cube(p3d.white, 1.8).material(diffuse=0.75, specular=0.4, roughness=0.25)
NIGHT = [p3d.background("#12101c"), p3d.ambient(0.18), p3d.sun(strength=0)]
LAMPS = [
    p3d.group3d([p3d.point_light(color, 6), p3d.sphere(color, 0.13).glowing()]).move(*place)
    for color, place in [("thistle", (-2, 1.3, 2.2)), ("powderblue", (2, -1, 2.2))]
]


class State(NamedTuple):
    angle: float = 30
    distance: float = 8
    turning: bool = True
    done: bool = False


def on_frame(state: State, n: int, t: float) -> State:
    return state._replace(angle=state.angle + 2) if state.turning else state


def on_key(state: State, n: int, t: float, key: str) -> State:
    match key:
        case "space":
            return state._replace(turning=not state.turning)
        case "wheel-up":
            return state._replace(distance=max(4, state.distance - 0.5))
        case "wheel-down":
            return state._replace(distance=min(20, state.distance + 0.5))
        case "escape":
            return state._replace(done=True)
    return state


def on_draw(state: State, n: int, t: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    camera = p3d.camera(eye=(0, 0, state.distance), target=(0, 0, 0), fov=45)
    cube = CUBE.rotate(0.7 * state.angle, state.angle, 0.3 * state.angle)
    return camera, [*NIGHT, cube, *LAMPS]


# Callbacks are plain functions, so the same one also makes an app for `p3d render` and `p3d record`.
app = p3d.animation3d(lambda time: on_draw(State(30 + 60 * time), 0, 0), size=(512, 512))

if __name__ == "__main__":
    p3d.big_bang3d(
        State(),
        on_frame=on_frame,
        on_key=on_key,
        on_draw=on_draw,
        stop_state=lambda state, n, t: state.done,
        name="Tumbling cube",
    )
