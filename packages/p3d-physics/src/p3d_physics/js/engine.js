// One running simulation. _engine.py says what each call means, and _rapier_js.py makes the calls, with flat numbers.

import { rapier, rotation, scratch, setHardness, temporary, vector, written, ZERO } from "./rapier.js";
import { GROUND, World } from "./world.js";

const COLUMNS = 13;
// These are as in _rapier.py, which gives the reasons.
const [FLUSH, JOINT_SUBSTEPS, MOTOR_GAIN, LARGEST_FLOAT] = [0.005, 4, 1e6, 3e38];

export class Engine extends World {
  #pipeline = new rapier.RawPhysicsPipeline();
  #ccdSolver = new rapier.RawCCDSolver();
  #events = new rapier.RawEventQueue(true);
  /** Handles, by number. */
  #joints = new Map();
  #awake;
  #stirred;

  /** A snapshot is the count of joints and the number and handle of each, as 64-bit floats, then Rapier's own bytes. */
  constructor(gravity, snapshot) {
    const header = snapshot && new Float64Array(snapshot.buffer, 0, 1 + 2 * new Float64Array(snapshot.buffer, 0, 1)[0]);
    super(gravity, snapshot?.subarray(header.byteLength));
    if (snapshot) for (let k = 1; k < header.length; k += 2) this.#joints.set(header[k], header[k + 1]);
    else this.addBody(GROUND, [], { kind: "fixed" });
    this.#awake = this.#stirred = this.#active();
  }

  free() {
    for (const each of [this.#pipeline, this.#ccdSolver, this.#events]) each.free();
    super.free();
  }

  snapshot() {
    return [new Float64Array([this.#joints.size, ...[...this.#joints].flat()]), this.serialized()];
  }

  add(slot, shapes, kind, mass, friction, bounce, drag, sensor, canSleep, upright, ...motion) {
    this.addBody(slot, shapes.parts, { kind, motion, mass, friction, bounce, drag, sensor, canSleep, upright });
  }

  remove(slot) {
    const { islands, colliders, softBodies, joints, multibodyJoints } = this;
    this.bodies.remove(this.handles.get(slot), islands, colliders, softBodies, joints, multibodyJoints);
    this.handles.delete(slot);
  }

  setPose(slot, ...pose) {
    this.bodies.rbSetRotation(this.handles.get(slot), ...pose.slice(0, 4), false);
    this.bodies.rbSetTranslation(this.handles.get(slot), ...pose.slice(4), false);
    this.wake([slot]);
  }

  setVelocity(slot, ...numbers) {
    this.bodies.rbSetLinvel(this.handles.get(slot), vector(numbers), false);
    this.bodies.rbSetAngvel(this.handles.get(slot), vector(numbers, 3), false);
    this.wake([slot]);
  }

  carry(slot, ...pose) {
    const [bodies, handle] = [this.bodies, this.handles.get(slot)];
    if (!bodies.rbIsKinematic(handle))
      bodies.rbSetBodyType(handle, rapier.RawRigidBodyType.KinematicPositionBased, true);
    bodies.rbSetNextKinematicRotation(handle, ...pose.slice(0, 4));
    bodies.rbSetNextKinematicTranslation(handle, ...pose.slice(4));
    this.wake([slot]);
  }

  setSwept(swept, slots) {
    for (const slot of slots) this.bodies.rbEnableCcd(this.handles.get(slot), swept);
  }

  setHardness(factor) {
    setHardness(this.parameters, factor);
  }

  wake(slots) {
    for (const slot of slots) this.bodies.rbWakeUp(this.handles.get(slot));
  }

  /** After the two slots come their two frames, and then the joint's own numbers. */
  join(number, kind, first, second, ...rest) {
    const [Joint, zero, numbers, joints] = [rapier.RawGenericJoint, vector(ZERO), rest.slice(14), this.joints];
    const make = {
      hinge: () => Joint.revolute(zero, zero, vector([1, 0, 0])),
      ball: () => Joint.spherical(zero, zero),
      weld: () => Joint.fixed(zero, rotation(rest), zero, rotation(rest, 7)),
      rope: () => Joint.rope(...numbers, zero, zero),
      spring: () => Joint.spring(...numbers, zero, zero),
    }[kind];
    const ends = [first, second].map((slot) => this.handles.get(slot));
    for (const end of ends) this.bodies.rbSetAdditionalSolverIterations(end, JOINT_SUBSTEPS);
    const joint = joints.createJoint(temporary(make()), ...ends, true);
    joints.jointSetLocalFrame1(joint, vector(rest, 4), rotation(rest));
    joints.jointSetLocalFrame2(joint, vector(rest, 11), rotation(rest, 7));
    joints.jointSetContactsEnabled(joint, kind === "rope" || kind === "spring");
    if (kind === "hinge" && numbers.length) joints.jointSetLimits(joint, rapier.RawJointAxis.AngX, ...numbers);
    this.#joints.set(number, joint);
  }

  unjoin(number) {
    this.joints.remove(this.#joints.get(number), true);
    this.#joints.delete(number);
  }

  drive(number, speed, torque) {
    const [joint, axis] = [this.#joints.get(number), rapier.RawJointAxis.AngX];
    this.joints.jointConfigureMotorVelocity(joint, axis, speed, MOTOR_GAIN);
    this.joints.jointSetMotorMaxForce(joint, axis, Math.min(torque, LARGEST_FLOAT));
  }

  addForce(slot, ...numbers) {
    this.bodies.rbAddForceAtPoint(this.handles.get(slot), vector(numbers), vector(numbers, 3), true);
  }

  clearForces(slot) {
    this.bodies.rbResetForces(this.handles.get(slot), true);
    this.bodies.rbResetTorques(this.handles.get(slot), true);
  }

  /** Whether all motion is still finite. Rapier disables a body whose motion is not. */
  step(dt) {
    this.parameters.dt = dt;
    this.#pipeline.stepWithEvents(vector(this.gravity), ...this.sets, this.#ccdSolver, this.#events);
    // One that has just fallen asleep has moved, and lost its velocity.
    const before = this.#awake;
    this.#awake = this.#active();
    this.#stirred = [...before, ...this.#awake];
    for (const handle of this.handles.values()) if (!this.bodies.rbIsEnabled(handle)) return false;
    return true;
  }

  /** The slots, their motions, and the touches as JSON, which Python takes in more quickly than nested arrays. */
  read() {
    const slots = Int32Array.from(new Set(this.#stirred.filter((slot) => this.handles.has(slot)))).sort();
    const [bodies, motions] = [this.bodies, new Float32Array(slots.length * COLUMNS)];
    let at = 0;
    const take = (count) => {
      for (let k = 0; k < count; k++) motions[at++] = scratch[k];
    };
    for (const slot of slots) {
      const handle = this.handles.get(slot);
      bodies.rbRotation(handle, scratch);
      take(4);
      bodies.rbTranslation(handle, scratch);
      take(3);
      bodies.rbLinvel(handle, scratch);
      take(3);
      bodies.rbAngvel(handle, scratch);
      take(3);
    }
    const events = [];
    this.#events.drainCollisionEvents((...event) => events.push(event));
    const lasting = events.filter(
      ([first, second]) => this.colliders.contains(first) && this.colliders.contains(second),
    );
    return [slots, motions, JSON.stringify(lasting.map((event) => this.#touch(...event)))];
  }

  #active() {
    const slots = [];
    this.islands.forEachActiveRigidBodyHandle((handle) => slots.push(this.slotOf(handle)));
    return slots;
  }

  #numberOf(collider) {
    return (
      2 * this.slotOfCollider(collider) + Number(this.colliders.coShapeType(collider) === rapier.RawShapeType.TriMesh)
    );
  }

  #touch(one, other, began) {
    const pair = began && temporary(this.narrowPhase.contact_pair(one, other));
    const [first, second] = (pair ? [pair.collider1(), pair.collider2()] : [one, other]).map((each) =>
      this.#numberOf(each),
    );
    // Rapier has a manifold for each pair of parts or triangles, with points in the first part's own space.
    const found = [];
    for (let m = 0; pair && m < pair.numContactManifolds(); m++) {
      const manifold = temporary(pair.contactManifold(m));
      for (let k = 0; k < manifold.num_contacts(); k++) {
        manifold.contact_local_p1(k, scratch);
        found.push({ gap: manifold.contact_dist(k), point: written(3), solid: manifold.subshape1(), manifold });
      }
    }
    if (!found.length) return [first, second, began];
    const least = found.reduce((a, b) => (b.gap < a.gap ? b : a));
    const near = found.filter(({ gap, solid }) => gap < least.gap + FLUSH && (first % 2 || solid === least.solid));
    const middle = [0, 1, 2].map((axis) => near.reduce((sum, { point }) => sum + point[axis], 0) / near.length);
    least.manifold.local_n1(scratch);
    return [first, second, true, least.solid, [...middle, ...written(3)]];
  }
}
