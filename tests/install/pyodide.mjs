// Runs a Python program under Pyodide: `node pyodide.mjs PROGRAM WHEEL...`, beside npm's `node_modules`.

import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [program, ...wheels] = process.argv.slice(2);
const python = await loadPyodide();
const extractDir = python.runPython("import site; site.getsitepackages()[0]");
for (const wheel of wheels) python.unpackArchive(new Uint8Array(readFileSync(wheel)), "zip", { extractDir });
python.runPython(program);
