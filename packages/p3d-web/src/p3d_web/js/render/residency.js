// What the GPU holds. Each thing has an owner, and is freed after the first frame that does not use the owner.

export class Residency {
  #owners = new Map();
  #used = new Set();

  /** What `make` returns has a method `release`. */
  get(owner, tag, make) {
    this.#used.add(owner);
    if (!this.#owners.has(owner)) this.#owners.set(owner, new Map());
    const things = this.#owners.get(owner);
    if (!things.has(tag)) things.set(tag, make());
    return things.get(tag);
  }

  /** Count it as used, without making anything. Returns whether that is news in this frame. */
  keep(owner) {
    return !this.#used.has(owner) && Boolean(this.#used.add(owner));
  }

  endFrame() {
    for (const [owner, things] of this.#owners) {
      if (this.#used.has(owner)) continue;
      for (const thing of things.values()) thing.release();
      this.#owners.delete(owner);
    }
    this.#used.clear();
  }
}
