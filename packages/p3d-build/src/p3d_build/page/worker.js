// Python's thread. python.js starts it and speaks to it. It shares no memory with the page, so it needs no headers.

import { Downloads } from "./downloads.js";
import { Output } from "./output.js";
import { StoredFiles } from "./stored_files.js";
import { unzip } from "./unzip.js";

const [GAME, HOME] = ["/game", "/home/player"];
// The module that has the class `Script`, unless the config names another.
const DRIVER = "p3d_build.browser.script";
// `setTimeout` can't wait for longer than some weeks.
const LONGEST_WAIT_SECONDS = 3600;

const output = new Output();
const inbox = [];
// Unlike a timer, a message comes at once, and yet after those that the page has sent.
const soon = new MessageChannel();
let [windowNumber, stored, script, wake] = [0, null, null, () => {}];
let jobs = Promise.resolve();

/** `Host` in browser/host.py. */
const host = {
  hidden: false,
  leaving: false,
  stopping: false,
  touch: false,
  begin(greeting) {
    inbox.length = 0;
    postMessage({ data: greeting, window: ++windowNumber });
  },
  send(message) {
    if (typeof message === "string") return postMessage({ data: message });
    const data = message.toJs().buffer;
    postMessage({ data }, [data]);
  },
  take: () => inbox.shift() ?? "",
  store: () => void stored?.save(),
  show_controls: (layout) => postMessage({ controls: JSON.parse(layout) }),
  warn: (warning) => postMessage({ warning }),
};

function wait(seconds) {
  output.flush();
  return new Promise((done) => {
    if (seconds <= 0) {
      soon.port1.onmessage = () => done();
      soon.port2.postMessage(null);
      return;
    }
    const timer = setTimeout(done, Math.ceil(1000 * Math.min(seconds, LONGEST_WAIT_SECONDS)));
    wake = () => done(clearTimeout(timer));
  });
}

async function start({ base, sizes, modules = {}, storage, game = true, touch = false, driver = DRIVER }) {
  host.touch = touch;
  const downloads = new Downloads(base, sizes, (progress) => postMessage({ progress }));
  const archives = Promise.all(["library.zip", game && "game.zip"].map((name) => name && downloads.bytes(name)));
  const entries = archives.then((zips) => Promise.all(zips.map((zip) => (zip ? unzip(zip) : []))));
  const imported = Promise.all(
    Object.entries(modules).map(async ([name, path]) => {
      const module = await import(new URL(path, base));
      await module.ready;
      downloads.finished(path);
      return [name, module];
    }),
  );
  const [python, [library, files], extensions] = await Promise.all([downloads.pyodide(HOME), entries, imported]);
  postMessage({ progress: 1 });
  python.setStdin({ stdin: () => null });
  python.setStdout(output.stream("stdout"));
  python.setStderr(output.stream("stderr"));
  write(python.FS, python.runPython("import site; site.getsitepackages()[0]"), library);
  write(python.FS, GAME, files);
  for (const [name, module] of extensions) python.registerJsModule(name, module);
  if (storage) stored = await StoredFiles.open(python.FS, [HOME, GAME], storage, host.warn);
  const blocker = python.runPython("from pyodide.ffi import run_sync\nlambda wait: lambda time: run_sync(wait(time))");
  // Stack switching is JSPI. With it, `run_app3d` waits and returns as it does on a desktop.
  const block = "Suspending" in WebAssembly ? blocker(wait) : undefined;
  script = { python: python.pyimport(driver).Script(host, GAME, block), blocks: Boolean(block) };
  script.step = python.runPython(
    "def step(run):\n try: return next(run)\n except StopIteration as ending: return ending.value\nstep",
  );
  postMessage({ ready: true });
}

async function run({ target, source }) {
  const steps = script.python.run(target, source);
  for (;;) {
    const result = script.blocks ? await script.step.callPromising(steps) : script.step(steps);
    if (typeof result === "string") {
      steps.destroy();
      output.flush();
      await stored?.save();
      return postMessage({ finished: JSON.parse(result) });
    }
    await wait(result);
  }
}

/** After a failure here, Python can't be used again. */
function queue(job) {
  jobs = jobs.then(job).catch((error) => {
    output.flush();
    stored?.save();
    postMessage({ failed: String(error?.message ?? error) });
  });
}

function write(fs, folder, entries) {
  fs.mkdirTree(folder);
  const made = new Set();
  for (const [name, bytes] of entries) {
    const path = `${folder}/${name}`;
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(parent)) fs.mkdirTree(parent);
    made.add(parent);
    if (!name.endsWith("/")) fs.writeFile(path, bytes, { canOwn: true });
  }
}

addEventListener("message", ({ data: message }) => {
  if (message.reports) {
    if (message.window !== windowNumber) return;
    inbox.push(message.reports);
    // The page draws when the screen is ready, so a step that follows at once keeps time with the screen.
    if (message.reports.includes('["drawn"')) wake();
  } else if (message.start) queue(() => start(message.start));
  else if (message.run) queue(() => run(message.run));
  else if (message.stop) {
    host.stopping = true;
    // It holds for every script that was asked for until now.
    queue(() => {
      host.stopping = false;
    });
    wake();
  } else {
    Object.assign(host, message.page);
    wake();
  }
});
