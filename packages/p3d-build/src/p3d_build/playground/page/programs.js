// The programs that this browser keeps. Each has a key of its own, so that two tabs never write one list.

const VERSION = 1;
// One host may serve several playgrounds.
const [PREFIX, KEPT_PREFIX] = ["program", "kept"].map((kind) => `p3d-${kind}:${new URL(".", location).pathname}:`);
// Kept data shares the storage with the programs, and must not crowd them out.
const MOST_KEPT = 50_000;

/** The program with this id, or null. */
export function load(id) {
  try {
    const { version, name, code, foreign, saved } = JSON.parse(localStorage.getItem(PREFIX + id));
    const whole = version === VERSION && typeof name === "string" && typeof code === "string";
    return whole ? { id, name, code, foreign, saved } : null;
  } catch {
    return null;
  }
}

/** Every program, the last changed first. A browser that forbids storage has none. */
export function all() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap((key) => load(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.saved - a.saved);
  } catch {
    return [];
  }
}

/** Whether the storage holds this program just as this tab last saw it. */
export function isIntact(program) {
  const stored = program.id && load(program.id);
  return Boolean(stored) && stored.code === program.code;
}

/**
 * Keeps a program with changes, and returns it. One that is new, or that another tab has changed, gets a new id, so
 * nothing unseen is written over. Throws if the storage is full or forbidden.
 */
export function save(program, changes = {}) {
  const id = isIntact(program) ? program.id : crypto.getRandomValues(new Uint32Array(2)).join("-");
  const { name, code, foreign = false } = { ...program, ...changes };
  const record = { name: id === program.id && name === program.name ? name : freeName(name, id), code, foreign };
  localStorage.setItem(PREFIX + id, JSON.stringify({ version: VERSION, ...record, saved: Date.now() }));
  return { id, ...record };
}

export function remove(id) {
  for (const prefix of [PREFIX, KEPT_PREFIX]) localStorage.removeItem(prefix + id);
}

/** What a program has stored with `keep`: JSON of the text of each store by its file's name. */
export function loadKept({ id, example }) {
  try {
    const { version, stores } = JSON.parse(localStorage.getItem(KEPT_PREFIX + (id ?? example)));
    return version === VERSION ? JSON.stringify(stores) : "{}";
  } catch {
    return "{}";
  }
}

/** Returns whether it was stored. A program that is not itself kept has nowhere to keep data. */
export function saveKept({ id, example }, text) {
  if (!(id ?? example) || text.length > MOST_KEPT) return false;
  try {
    const isStore = ([name, store]) => /^[^/]+\.json$/.test(name) && typeof store === "string";
    const stores = Object.fromEntries(Object.entries(JSON.parse(text)).filter(isStore));
    localStorage.setItem(KEPT_PREFIX + (id ?? example), JSON.stringify({ version: VERSION, stores }));
    return true;
  } catch {
    return false;
  }
}

function freeName(name, id) {
  const taken = new Set(all().flatMap((other) => (other.id === id ? [] : other.name)));
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name.replace(/ \(\d+\)$/, "")} (${number})`;
  return free;
}
