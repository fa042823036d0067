// The files that a game writes, kept in IndexedDB. docs/formats.md has the layout.
//
// Only what has changed is written, and other tabs are told of it, so two copies of a game share their files as
// they do on a disk. Emscripten's IDBFS would make the store a copy of one tab, and so delete the other's files.

const [VERSION, TABLE] = [1, "files"];
const [SCAN_MS, RETRY_MS, OPEN_MS] = [100, 5000, 5000];

export class StoredFiles {
  #fs;
  #folders;
  #database;
  #warn;
  #tabs;
  /** Of each path as it was last written. */
  #stamps;
  #failedAt = -Infinity;

  /** With storage blocked, as it may be in an iframe, the game goes on, and `warn` is called if it writes a file. */
  static async open(fs, folders, name, warn) {
    const files = new StoredFiles(fs, folders, warn);
    try {
      await files.#load(name);
    } catch {
      files.#database = null;
    }
    files.#stamps = files.#scan();
    setInterval(() => performance.now() - files.#failedAt > RETRY_MS && files.save(), SCAN_MS);
    return files;
  }

  constructor(fs, folders, warn) {
    [this.#fs, this.#folders, this.#warn] = [fs, folders, warn];
  }

  /** All changes go in one transaction, so that a file which was renamed over another is never lost. */
  async save() {
    const [before, now] = [this.#stamps, this.#scan()];
    const paths = [...new Set([...before.keys(), ...now.keys()])].filter((path) => before.get(path) !== now.get(path));
    if (!paths.length) return;
    this.#stamps = now;
    try {
      if (!this.#database) throw new Error("its storage is blocked");
      const changes = paths.map((path) => [path, now.has(path) ? this.#read(path) : undefined]);
      const transaction = this.#database.transaction(TABLE, "readwrite");
      const table = transaction.objectStore(TABLE);
      for (const [path, contents] of changes) {
        if (contents === undefined) table.delete(path);
        else table.put(contents, path);
      }
      transaction.commit?.();
      await new Promise((done, fail) => {
        [transaction.oncomplete, transaction.onabort] = [done, () => fail(transaction.error)];
      });
      this.#tabs.postMessage(changes);
    } catch (error) {
      // They then count as changed.
      for (const path of paths) this.#stamps.set(path, "unwritten");
      if (this.#failedAt < 0) this.#warn(`This browser does not keep the game's progress: ${error?.message}.`);
      this.#failedAt = performance.now();
    }
  }

  async #load(name) {
    const opening = indexedDB.open(name, VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
    // Some browsers never answer.
    this.#database = await Promise.race([answer(opening), new Promise((_, fail) => setTimeout(fail, OPEN_MS))]);
    this.#tabs = new BroadcastChannel(name);
    const table = this.#database.transaction(TABLE).objectStore(TABLE);
    const [paths, contents] = await Promise.all([table.getAllKeys(), table.getAll()].map(answer));
    this.#apply(paths.map((path, k) => [path, contents[k]]));
    this.#tabs.onmessage = ({ data: changes }) => {
      // What this tab has changed is written first, and is the newer.
      const [before, now] = [this.#stamps, this.#scan()];
      const taken = changes.filter(([path]) => before.get(path) === now.get(path));
      this.#apply(taken);
      const after = this.#scan();
      for (const [path] of taken) {
        if (after.has(path)) before.set(path, after.get(path));
        else before.delete(path);
      }
    };
  }

  /** Contents are bytes, `null` for a folder, or `undefined` for what is gone. */
  #apply(changes) {
    const fs = this.#fs;
    for (const [path, contents] of changes) {
      try {
        if (contents === undefined) fs.unlink(path);
        else fs.mkdirTree(contents ? path.slice(0, path.lastIndexOf("/")) : path);
        if (contents) fs.writeFile(path, contents);
      } catch {
        // A new build may have a folder where the game once wrote a file. That costs no other file.
      }
    }
  }

  #read(path) {
    return this.#fs.isDir(this.#fs.lstat(path).mode) ? null : this.#fs.readFile(path);
  }

  /** It walks the nodes of the file system in memory, since a game's own permissions must not get in the way. */
  #scan() {
    const stamps = new Map();
    const visit = (node, path) => {
      if (this.#fs.isFile(node.mode)) stamps.set(path, `${node.id} ${node.mtime} ${node.usedBytes}`);
      if (!this.#fs.isDir(node.mode)) return;
      if (!this.#folders.includes(path)) stamps.set(path, "folder");
      for (const [name, child] of Object.entries(node.contents)) {
        if (name !== "__pycache__") visit(child, `${path}/${name}`);
      }
    };
    for (const folder of this.#folders) visit(this.#fs.lookupPath(folder).node, folder);
    return stamps;
  }
}

function answer(request) {
  return new Promise((done, fail) => {
    [request.onsuccess, request.onerror] = [() => done(request.result), () => fail(request.error)];
  });
}
