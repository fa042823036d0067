"""Play the bars with the keys 1 to 8, or the mouse, while a bee flies round your head. No file is needed."""

import p3d

CAMERA = p3d.camera(eye=(0, 4, 5.5), target=(0, 0.4, 0))
NOTES = [p3d.tone(name, 0.3, wave="triangle") for name in ("C5", "D5", "E5", "F5", "G5", "A5", "B5", "C6")]
COLORS = ("tomato", "orange", "gold", "yellowgreen", "turquoise", "deepskyblue", "slateblue", "orchid")
BASS = p3d.tone("C3", 0.5, wave="triangle") + p3d.tone(0, 0.25) + p3d.tone("G3", 0.25) + p3d.tone(0, 0.5)
BUZZ = p3d.tone(190, 1, wave="saw")
WINGS = [p3d.sphere(p3d.white, 0.16).scale(1.4, 0.3, 1).move(x, 0.2, 0) for x in (-0.22, 0.22)]
BEE = p3d.group3d([p3d.sphere("gold", 0.2).scale(1, 1, 1.5), p3d.sphere(p3d.black, 0.14).move_z(-0.3), WINGS])

Strikes = dict[int, float]  # For each bar, when it was last struck.


def bar(number: int, struck: float | None, time: float) -> p3d.Shape3d:
    dip = 0 if struck is None else max(0.3 - (time - struck), 0)
    block = p3d.box(COLORS[number], 0.6, 0.25, 3 - 0.2 * number).move_y(0.3 - dip)
    sound = p3d.speaker(NOTES[number], since=struck, reach=8)
    return p3d.group3d([block, sound]).move_x(0.75 * (number - 3.5)).tag(number)


def view(computer: p3d.Computer, strikes: Strikes) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    time = computer.time
    buzz = p3d.speaker(BUZZ, loop=True, volume=0.3, pitch=p3d.wave(0.9, 1.1, 1.3, time), reach=2)
    bee = p3d.group3d([BEE, buzz]).move(4, 2, 0).rotate_y(50 + p3d.spin(9, time)).move_z(2)
    text = p3d.words(p3d.white, "Press 1 to 8, or click a bar").move_y(computer.screen.bottom + 30)
    bars = [bar(number, strikes.get(number), time) for number in range(8)]
    return CAMERA, [
        p3d.background((40, 46, 70)),
        *bars,
        bee,
        p3d.speaker(BASS, loop=True, volume=0.4),
        p3d.hud(text),
    ]


def update(computer: p3d.Computer, strikes: Strikes) -> Strikes:
    struck = [number for number in range(8) if str(number + 1) in computer.keyboard.pressed]
    if computer.mouse.click:
        bars = [bar(number, None, 0) for number in range(8)]
        hit = p3d.pick(CAMERA, computer.screen, bars, computer.mouse.x, computer.mouse.y)
        struck += [number for number in range(8) if hit and hit.tag == number]
    return strikes | dict.fromkeys(struck, computer.time)


app = p3d.game3d(view, update, Strikes(), title="Sound")

if __name__ == "__main__":
    p3d.run_app3d(app)
