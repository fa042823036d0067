// Rapier's sets of bodies, colliders and joints: making, saving and freeing them, and what is asked of them.

import { allowFastRotation, rapier, rotation, scratch, temporary, UNTURNED, vector, written, ZERO } from "./rapier.js";

export const GROUND = -1;
// The class of each, and what takes it out of a snapshot, in the order in which Rapier's functions want them.
const SETS = {
  parameters: ["RawIntegrationParameters", "takeIntegrationParameters"],
  islands: ["RawIslandManager", "takeIslandManager"],
  broadPhase: ["RawBroadPhase", "takeBroadPhase"],
  narrowPhase: ["RawNarrowPhase", "takeNarrowPhase"],
  bodies: ["RawRigidBodySet", "takeBodies"],
  colliders: ["RawColliderSet", "takeColliders"],
  softBodies: ["RawSoftBodySet", "takeSoftBodies"],
  joints: ["RawImpulseJointSet", "takeImpulseJoints"],
  multibodyJoints: ["RawMultibodyJointSet", "takeMultibodyJoints"],
};
const TYPES = { fixed: "Fixed", kinematic: "KinematicPositionBased", dynamic: "Dynamic" };
// Rapier's own numbers.
const [BY_DENSITY, BY_MASS] = [0, 1];
const [MULTIPLY, MAX] = [2, 3];
const [ALL_GROUPS, COLLISION_EVENTS, EXCLUDE_SENSORS] = [0xffffffff, 1, 8];
const [PAIRS_WITH_A_DYNAMIC_BODY, PAIRS_BUT_FIXED_ONES] = [15, 60943];

export class World {
  /** Of the bodies, by slot. A body's slot is also its user data, which a snapshot keeps. */
  handles = new Map();

  constructor(gravity, bytes) {
    this.gravity = gravity;
    const saved = bytes && temporary(temporary(new rapier.RawSerializationPipeline()).deserializeAll(bytes));
    if (bytes && !saved) throw new Error("the world was saved by another build of the engine");
    for (const [name, [type, take]] of Object.entries(SETS)) this[name] = saved ? saved[take]() : new rapier[type]();
    const handles = [];
    this.bodies.forEachRigidBodyHandle((handle) => handles.push(handle));
    for (const handle of handles) this.handles.set(this.slotOf(handle), handle);
  }

  get sets() {
    return Object.keys(SETS).map((name) => this[name]);
  }

  free() {
    for (const set of this.sets) set.free();
  }

  serialized() {
    return temporary(new rapier.RawSerializationPipeline()).serializeAll(vector(this.gravity), ...this.sets);
  }

  slotOf(body) {
    return this.bodies.rbUserData(body) + GROUND;
  }

  slotOfCollider(collider) {
    return this.slotOf(this.colliders.coParent(collider));
  }

  /** As `BodySpec` in _engine.py says. `parts` are those of a `Shapes`. */
  addBody(slot, parts, spec) {
    const { kind, mass, friction = 0, bounce = 0, drag = 0, sensor = false, canSleep = true, upright = false } = spec;
    const motion = spec.motion ?? [...UNTURNED, ...ZERO, ...ZERO, ...ZERO];
    const [zero, unturned] = [vector(ZERO), rotation(UNTURNED)];
    const handle = this.bodies.createRigidBody(
      ...[true, vector(motion, 4), rotation(motion), sensor || upright ? 0 : 1],
      // No mass but that of its colliders.
      ...[0, true, zero, vector(motion, 7), vector(motion, 10), zero, unturned],
      ...[true, true, true, !upright, !upright, !upright],
      ...[drag, drag, rapier.RawRigidBodyType[TYPES[kind]], canSleep],
      // Awake, not swept, of no dominance, and with no more iterations than the others.
      ...[false, 0, false, 0, 0, 0],
    );
    this.bodies.rbSetUserData(handle, slot - GROUND);
    allowFastRotation(this.bodies, handle);
    this.handles.set(slot, handle);
    for (const shape of parts.values()) {
      this.colliders.createCollider(
        ...[true, shape, zero, unturned],
        ...[mass === undefined ? BY_DENSITY : BY_MASS, mass ?? 0, zero, zero, unturned, kind === "dynamic" ? 1 : 0],
        ...[Math.sqrt(friction), bounce, MULTIPLY, MAX],
        ...[sensor, ALL_GROUPS, ALL_GROUPS, sensor ? PAIRS_BUT_FIXED_ONES : PAIRS_WITH_A_DYNAMIC_BODY],
        // No hooks, no threshold of force, and no skin.
        ...[0, COLLISION_EVENTS, 0, 0],
        ...[true, handle, this.bodies],
      );
    }
    return handle;
  }

  /** This and the next give the slot, the distance, the point and the normal. */
  cast(...numbers) {
    const [origin, way, within, skip] = [vector(numbers), vector(numbers, 3), numbers[6], numbers.slice(7)];
    const hit = temporary(
      this.broadPhase.castRayAndGetNormal(...this.#searched, origin, way, within, true, ...this.#solidsBut(skip)),
    );
    if (!hit) return undefined;
    const distance = hit.time_of_impact();
    const point = [0, 1, 2].map((k) => numbers[k] + numbers[k + 3] * distance);
    hit.normal(scratch);
    return [this.slotOfCollider(hit.colliderHandle()), distance, ...point, ...written(3)];
  }

  sweep(halfHeight, radius, ...numbers) {
    const capsule = temporary(rapier.RawShape.capsule(halfHeight, radius));
    const [within, gap, ...skip] = numbers.slice(6);
    const hit = temporary(
      this.broadPhase.castShape(
        ...[...this.#searched, vector(numbers), rotation(UNTURNED), vector(numbers, 3), capsule],
        ...[gap, within, false, ...this.#solidsBut(skip)],
      ),
    );
    if (!hit) return undefined;
    // The distance, a point on each of the two, and the normal of each.
    hit.getComponents(scratch);
    return [this.slotOfCollider(hit.colliderHandle()), ...written(4), ...scratch.subarray(7, 10)];
  }

  overlapping(halfHeight, radius, ...centre) {
    const [capsule, found] = [temporary(rapier.RawShape.capsule(halfHeight, radius)), []];
    const goOn = (collider) => found.push(collider) > 0;
    this.broadPhase.intersectionsWithShape(...this.#searched, vector(centre), rotation(UNTURNED), capsule, goOn, 0);
    return found.map((collider) => this.slotOfCollider(collider));
  }

  get #searched() {
    return [this.narrowPhase, this.bodies, this.colliders];
  }

  #solidsBut([first, ...others]) {
    const allows = others.length ? (collider) => !others.includes(this.slotOfCollider(collider)) : undefined;
    return [EXCLUDE_SENSORS, undefined, undefined, this.handles.get(first), allows];
  }
}
