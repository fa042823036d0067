// Runs pytest under Pyodide with a built site's physics: `node pyodide.mjs PYODIDE PHYSICS ROOT LIBRARY ARGUMENT...`.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";

const [pyodide, physics, root, library, ...options] = process.argv.slice(2);
// Node would print Pyodide's whole source, which is one line.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});
// Node does not fetch files.
globalThis.fetch = async (url) => new Response(await readFile(url));
const module = await import(pathToFileURL(physics));
await module.ready;
const python = await (await import(pathToFileURL(pyodide))).loadPyodide();
python.registerJsModule("p3d_rapier", module);
python.mountNodeFS("/root", root);
python.mountNodeFS("/library", library);
python.globals.set("options", python.toPy(options));
process.exitCode = python.runPython(`
import os, sys
os.chdir("/root")
sys.path.append("/library")
sys.dont_write_bytecode = True
import pytest
int(pytest.main(["--noconftest", "--capture=sys", "-p", "no:cacheprovider", "-p", "no:faulthandler", *options]))
`);
