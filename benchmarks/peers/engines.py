"""Unit boxes on a floor in other physics engines. Each function gives one that takes a step and reads every pose."""

from collections.abc import Callable, Sequence

Places = Sequence[tuple[float, float, float]]
DT, GRAVITY, FRICTION = 1 / 60, (0, -9.81, 0), 0.5
FLOOR_AT, FLOOR_HALF, HALF = (0, -1, 0), (200, 1, 200), (0.5, 0.5, 0.5)


def rapier(places: Places) -> Callable[[], object]:
    import rapier3d as rp

    world = rp.PhysicsWorld(gravity=GRAVITY)
    world.set_num_threads(1)
    world.add_body(
        rp.RigidBody.fixed().translation(FLOOR_AT), [rp.Collider.cuboid(*FLOOR_HALF).friction(FRICTION)]
    )
    box = rp.Collider.cuboid(*HALF).friction(FRICTION)
    bodies = [
        world.rigid_bodies[world.add_body(rp.RigidBody.dynamic().translation(at), [box])] for at in places
    ]

    def frame() -> object:
        world.step()
        return [(body.translation.to_tuple(), body.rotation.to_tuple()) for body in bodies]

    return frame


def pybullet(places: Places) -> Callable[[], object]:
    import pybullet as pb

    pb.connect(pb.DIRECT)
    pb.setGravity(*GRAVITY)
    pb.setTimeStep(DT)
    floor, box = (pb.createCollisionShape(pb.GEOM_BOX, halfExtents=half) for half in (FLOOR_HALF, HALF))
    ground = pb.createMultiBody(0, floor, -1, FLOOR_AT, useMaximalCoordinates=True)
    bodies = [pb.createMultiBody(1, box, -1, at, useMaximalCoordinates=True) for at in places]
    for body in (ground, *bodies):
        # Bullet multiplies the frictions of two bodies.
        pb.changeDynamics(body, -1, lateralFriction=FRICTION**0.5)

    def frame() -> object:
        pb.stepSimulation()
        return [pb.getBasePositionAndOrientation(body) for body in bodies]

    return frame


def panda3d(places: Places) -> Callable[[], object]:
    from panda3d import bullet, core

    world, paths = bullet.BulletWorld(), []
    world.set_gravity(GRAVITY)
    for mass, half, at in [(0, FLOOR_HALF, FLOOR_AT), *((1, HALF, at) for at in places)]:
        node = bullet.BulletRigidBodyNode("")
        node.add_shape(bullet.BulletBoxShape(half))
        node.set_mass(mass)
        node.set_friction(FRICTION**0.5)
        paths.append(core.NodePath(node))
        paths[-1].set_pos(*at)
        world.attach(node)

    def frame() -> object:
        world.do_physics(DT, 0)
        return [(path.get_pos(), path.get_quat()) for path in paths[1:]]

    return frame
