"""One kart, and how it drives."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import p3d
from p3d_apps.kart._courses import GAP, PAD_LENGTH, PAD_WIDTH, RAMP_LENGTH, VERGE, Course
from p3d_kits import Laps, Place, Station

Item = Literal["boost", "banana", "rocket"]
ITEMS: tuple[Item, ...] = get_args(Item)

TOP_SPEED, RADIUS = 26, 1.05
DRIFT_TIERS = (0.7, 1.6)
"""The charges that earn a short boost, and a long one."""
SPIN_SECONDS, RESCUE_SECONDS = 1.1, 1.2
_BOOST_SPEED, _VERGE_SPEED, _REVERSE_SPEED = 36.0, 12.0, 9.0
_GRAVITY, _DEEPEST = 30, 7


class Controls(NamedTuple):
    throttle: float = 0
    """Below 0 it brakes, and then reverses."""
    steer: float = 0
    """To the right."""
    drift: bool = False
    use: bool = False


@dataclass(slots=True)
class Kart:
    """Changed in place. Times are seconds left, unless they say otherwise."""

    number: int
    x: float
    y: float
    z: float
    yaw: float
    """In degrees, as in `rotate`: 0 faces −Z."""
    place: Place
    road: Station
    laps: Laps
    speed: float = 0
    """Along its nose."""
    slide: float = 0
    """To its right."""
    climb: float = 0
    steer: float = 0
    """Where the front wheels are, from −1 to 1."""
    rolled: float = 0
    """The distance that its wheels have rolled."""
    airborne: bool = False
    on_verge: bool = False
    drift: int = 0
    """−1 to the left, 1 to the right."""
    charge: float = 0
    boost: float = 0
    spin: float = 0
    rescue: float = 0
    shield: float = 0
    bump: float = 0
    """Since it was knocked, for sparks."""
    item: Item | None = None
    roulette: float = 0
    """Until its item can be used."""
    wrong_way: float = 0
    """Seconds so far."""
    finish: float | None = None
    """The time of the race at which it finished."""
    lap_times: tuple[float, ...] = ()
    """The time of the race at the end of each lap."""

    @property
    def position(self) -> p3d.Vec3:
        return p3d.Vec3(self.x, self.y, self.z)

    @property
    def nose(self) -> tuple[float, float]:
        """x and z of its heading."""
        turn = math.radians(self.yaw)
        return -math.sin(turn), -math.cos(turn)

    @property
    def velocity(self) -> tuple[float, float]:
        x, z = self.nose
        return x * self.speed - z * self.slide, z * self.speed + x * self.slide

    def push(self, vx: float, vz: float) -> None:
        x, z = self.nose
        self.speed, self.slide = self.speed + vx * x + vz * z, self.slide + vz * x - vx * z

    def strike(self) -> None:
        """Send it spinning, unless it has only just recovered."""
        if not self.shield:
            self.spin, self.shield = SPIN_SECONDS, SPIN_SECONDS + 1
            self.boost = self.charge = self.drift = 0


def yaw_of(x: float, z: float) -> float:
    return math.degrees(math.atan2(-x, -z))


def on_the_grid(course: Course, number: int, slot: int) -> Kart:
    track, distance = course.track, -5 - 3.2 * slot
    position, road = track.point(distance, 3 if slot % 2 else -3), track.at(distance)
    yaw = yaw_of(road.forward.x, road.forward.z)
    return Kart(number, *position, yaw, track.locate(position, distance), road, Laps(track.length, distance))


def drive(kart: Kart, controls: Controls, course: Course, dt: float, power: float = 1) -> None:
    """One step. `power` scales its top speed."""
    kart.boost = kart.boost - dt if kart.boost > dt else 0
    kart.spin = kart.spin - dt if kart.spin > dt else 0
    kart.shield = kart.shield - dt if kart.shield > dt else 0
    kart.rescue = kart.rescue - dt if kart.rescue > dt else 0
    kart.bump = kart.bump - dt if kart.bump > dt else 0
    kart.roulette = kart.roulette - dt if kart.roulette > dt else 0
    if kart.rescue:
        return
    controls = Controls() if kart.spin else controls
    kart.steer += min(max(controls.steer - kart.steer, -7 * dt), 7 * dt)
    if not kart.airborne:
        _charge(kart, controls, dt)
        _accelerate(kart, controls.throttle, dt, power)
    _turn(kart, controls.throttle, dt)
    x, z = kart.nose
    kart.x += (x * kart.speed - z * kart.slide) * dt
    kart.z += (z * kart.speed + x * kart.slide) * dt
    kart.rolled += kart.speed * dt
    _meet_the_ground(kart, course, dt)
    east, _, south = kart.road.forward
    kart.wrong_way = kart.wrong_way + dt if x * east + z * south < -0.3 and not kart.rescue else 0


def _charge(kart: Kart, controls: Controls, dt: float) -> None:
    if not kart.drift:
        if controls.drift and abs(controls.steer) > 0.3 and kart.speed > 13:
            kart.drift = 1 if controls.steer > 0 else -1
    elif controls.drift and kart.speed > 9:
        kart.charge += 0 if kart.on_verge else dt * (1 + 0.4 * kart.steer * kart.drift)
    else:
        earned = (0, 0.6, 1.2)[sum(kart.charge >= tier for tier in DRIFT_TIERS)]
        kart.boost, kart.drift, kart.charge = max(kart.boost, 0 if controls.drift else earned), 0, 0


def _accelerate(kart: Kart, throttle: float, dt: float, power: float) -> None:
    top = _VERGE_SPEED if kart.on_verge else TOP_SPEED * power
    if kart.boost and throttle >= 0:
        goal, rate = _BOOST_SPEED, 4.0
    elif throttle > 0:
        goal, rate = top * throttle, 3.0 if kart.speed < 0 or (kart.on_verge and kart.speed > top) else 0.85
    elif throttle < 0:
        goal, rate = _REVERSE_SPEED * throttle, 1.5
    else:
        goal, rate = 0, 2.2 if kart.spin or kart.on_verge else 0.5
    kart.speed += (goal - kart.speed) * rate * dt


def _turn(kart: Kart, throttle: float, dt: float) -> None:
    """The body turns first, and the tyres then pull the velocity round after it."""
    rate = 62 * kart.drift + 52 * kart.steer if kart.drift else kart.steer * (118 - 1.3 * abs(kart.speed))
    # The throttle alone turns it a little, so that a kart with its nose to a wall can steer away.
    turn = math.radians(
        rate * min(max((kart.speed + 3 * throttle) / 6, -1), 1) * (0.4 if kart.airborne else 1) * dt
    )
    kart.yaw -= math.degrees(turn)
    speed = kart.speed * math.cos(turn) + kart.slide * math.sin(turn)
    slide = kart.slide * math.cos(turn) - kart.speed * math.sin(turn)
    kart.slide = slide * (1 - dt * (0.5 if kart.airborne else 4 if kart.drift or kart.spin else 10))
    # Most of the sideways speed that the tyres remove becomes forward speed, so that corners cost little.
    kart.speed = math.copysign(
        math.sqrt(speed**2 + 0.8 * (slide**2 - kart.slide**2) * (abs(speed) > 5)), speed
    )


def _meet_the_ground(kart: Kart, course: Course, dt: float) -> None:
    track = course.track
    distance, offset, height = track.locate((kart.x, kart.y, kart.z), kart.place.distance)
    kart.road = road = track.at(distance)
    ground, edge = kart.y - height + course.ramp(distance), road.width / 2 + VERGE
    # One that has sunk this far below the road is falling past it.
    falling = kart.y < ground - (0.6 if kart.airborne else 2)
    if falling and course.is_gap(kart.place.distance) and not course.is_gap(distance):
        distance, offset, ground = _hit_the_bank(kart, course)
    # By the side that it was on, so that no speed or shove takes it through a wall.
    elif (
        abs(offset) > edge - RADIUS
        and abs(kart.place.offset) < edge
        and not falling
        and course.has_walls(distance)
    ):
        offset = _hit_the_wall(kart, offset, edge - RADIUS)
    climb = kart.climb - _GRAVITY * dt
    held = not falling and not course.is_gap(distance) and abs(offset) < edge
    if held and kart.y + climb * dt <= ground + (0 if kart.airborne else 0.12):
        kart.climb = 0 if kart.airborne else min(max((ground - kart.y) / dt, -12), 6)
        kart.y, kart.airborne = ground, False
    else:
        launched = not kart.airborne and course.is_gap(distance)
        kart.climb = climb + 4 * launched
        kart.y, kart.airborne = kart.y + kart.climb * dt, True
    kart.place, kart.laps = Place(distance, offset, kart.y - ground), kart.laps.after(distance)
    kart.on_verge = not kart.airborne and abs(offset) > road.width / 2 + 0.4
    for along, across in course.pads:
        if abs(distance - along) < PAD_LENGTH / 2 and abs(offset - across) < PAD_WIDTH / 2 + 0.6:
            kart.boost = kart.boost if kart.airborne else max(kart.boost, 1)
    cut_across = abs(math.remainder(distance - kart.laps.progress, track.length)) > 1
    if kart.y < ground - _DEEPEST or abs(offset) > edge + 3 * _DEEPEST or cut_across:
        rescue(kart, course)


def _hit_the_bank(kart: Kart, course: Course) -> tuple[float, float, float]:
    """Too low for a side of the gap, it bounces back. Gives its distance, its offset and the ground's height."""
    distance, offset, _ = kart.place
    kart.x, ground, kart.z = course.track.point(distance, offset)
    kart.speed, kart.slide, kart.boost, kart.bump = -0.15 * kart.speed, -0.15 * kart.slide, 0, 0.2
    return distance, offset, ground


def _hit_the_wall(kart: Kart, offset: float, limit: float) -> float:
    side, (fx, _, fz) = math.copysign(1, offset), kart.road.forward
    level = math.hypot(fx, fz)
    nx, nz, (vx, vz) = -fz * side / level, fx * side / level, kart.velocity
    kart.x, kart.z, into = (
        kart.x - nx * (abs(offset) - limit),
        kart.z - nz * (abs(offset) - limit),
        vx * nx + vz * nz,
    )
    if into > 0:
        kart.push(-1.4 * into * nx, -1.4 * into * nz)
        # A glancing blow turns it along the wall, so that it does not stick there.
        askew = math.remainder(yaw_of(fx, fz) - kart.yaw, 180)
        kart.yaw += askew * 0.15 * (abs(askew) < 70)
        kart.bump = 0.2 if into > 3 else kart.bump
    return side * limit


def rescue(kart: Kart, course: Course) -> None:
    """Set it down in the middle of the road. From the gap it is carried across, or it could fall for ever."""
    track, distance = course.track, kart.laps.progress % course.track.length
    if -RAMP_LENGTH < distance - course.jump < GAP + 5:
        distance = course.jump + GAP + 5
    kart.x, kart.y, kart.z = track.point(distance)
    kart.place, kart.road = Place(distance, 0, 0), track.at(distance)
    carried = math.remainder(distance - kart.laps.progress, track.length)
    kart.laps = replace(kart.laps, progress=kart.laps.progress + carried)
    kart.yaw, kart.airborne, kart.on_verge = yaw_of(kart.road.forward.x, kart.road.forward.z), False, False
    kart.speed = kart.slide = kart.climb = kart.wrong_way = 0
    kart.boost = kart.charge = kart.spin = kart.drift = 0
    kart.rescue, kart.shield = RESCUE_SECONDS, RESCUE_SECONDS + 1


def collide(a: Kart, b: Kart) -> None:
    """Push two karts apart, as discs of equal mass."""
    dx, dz = b.x - a.x, b.z - a.z
    gap = math.hypot(dx, dz)
    if gap >= 2 * RADIUS or abs(a.y - b.y) > 1.3 or a.rescue or b.rescue:
        return
    nx, nz = (dx / gap, dz / gap) if gap else (1.0, 0.0)
    (ax, az), (bx, bz), overlap = a.velocity, b.velocity, RADIUS - gap / 2
    closing = (ax - bx) * nx + (az - bz) * nz
    for kart, sign in ((a, -1), (b, 1)):
        kart.x, kart.z = kart.x + sign * nx * overlap, kart.z + sign * nz * overlap
        if closing > 0:
            kart.push(sign * nx * (0.75 * closing + 0.8), sign * nz * (0.75 * closing + 0.8))
            kart.bump = 0.2 if closing > 3 else kart.bump
