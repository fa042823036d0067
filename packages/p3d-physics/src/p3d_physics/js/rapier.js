// Loads Rapier's WebAssembly, whose two files lie beside this one in a built site.
//
// It is used through its generated bindings. The classes that the npm package wraps them in need a bundler, build a
// shape anew for each collider, and go through every body after each step.

const BINDINGS = "./rapier_wasm3d_bg.js";
// Two settings have no binding, so they are written into Rapier's memory. These offsets, in bytes, hold for one build.
const VERSION = "0.21.0";
const [CONTACT_FREQUENCY, STATIC_CONTACT_FREQUENCY] = [4, 12];
const [BODIES, BODY_BYTES, ALLOW_FAST_ROTATION] = [488, 464, 438];

/** The bindings. Whatever is made with them must be freed. */
export let rapier;
let memory;

export const ready = (async () => {
  const [bindings, response] = await Promise.all([
    import(BINDINGS),
    fetch(new URL("rapier_wasm3d_bg.wasm", import.meta.url)),
  ]);
  if (!response.ok) throw new Error(`can't load ${response.url}: status ${response.status}`);
  // Not as a stream, which needs a media type that some hosts don't send.
  const { instance } = await WebAssembly.instantiate(await response.arrayBuffer(), { [BINDINGS]: bindings });
  bindings.__wbg_set_wasm(instance.exports);
  [rapier, memory] = [bindings, instance.exports.memory];
  if (rapier.version() !== VERSION) throw new Error(`physics needs Rapier ${VERSION}, not ${rapier.version()}`);
})();

/** How much memory Rapier has, which never shrinks. */
export function memoryBytes() {
  return memory.buffer.byteLength;
}

/** Lifts the cap of 45° a step on a body's spin, which would brake a small ball that rolls at a few metres a second. */
export function allowFastRotation(bodies, handle) {
  // A handle is an index and a generation, in the bits of a float.
  const [index] = new Uint32Array(Float64Array.of(handle).buffer);
  const view = new DataView(memory.buffer);
  view.setUint8(view.getUint32(bodies.__wbg_ptr + BODIES, true) + index * BODY_BYTES + ALLOW_FAST_ROTATION, 1);
}

/** Makes contacts, with moving bodies and with fixed ones, this many times as hard as usual. */
export function setHardness(parameters, factor) {
  const usual = temporary(new rapier.RawIntegrationParameters());
  const view = new DataView(memory.buffer);
  for (const offset of [CONTACT_FREQUENCY, STATIC_CONTACT_FREQUENCY]) {
    view.setFloat32(parameters.__wbg_ptr + offset, factor * view.getFloat32(usual.__wbg_ptr + offset, true), true);
  }
}

const temporaries = [];

/** Has one of Rapier's objects, if there is one, freed when the call from Python is over. */
export function temporary(object) {
  if (object) temporaries.push(object);
  return object;
}

export function freeTemporaries() {
  for (const object of temporaries.splice(0)) object.free();
}

/** From three numbers of a list. */
export function vector(numbers, at = 0) {
  return temporary(new rapier.RawVector(numbers[at], numbers[at + 1], numbers[at + 2]));
}

/** From four numbers of a list. */
export function rotation(numbers, at = 0) {
  return temporary(new rapier.RawRotation(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]));
}

export const [ZERO, UNTURNED] = [
  [0, 0, 0],
  [0, 0, 0, 1],
];

/** Where Rapier's getters write. */
export const scratch = new Float32Array(16);

export function written(count) {
  return [...scratch.subarray(0, count)];
}
