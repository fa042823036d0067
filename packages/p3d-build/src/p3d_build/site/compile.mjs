// Compiles sources.zip to compiled.zip with the browser's own Python. It runs in a folder that also has shrink.py
// and Pyodide's files.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
// Columns in tracebacks would be a fifth of the bytecode.
const python = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } });
python.FS.writeFile("/sources.zip", readFileSync("sources.zip"));
python.runPython(readFileSync("shrink.py", "utf-8"));
python.globals.get("compile_zip")("/sources.zip", "/compiled.zip", process.argv.includes("--docstrings"));
writeFileSync("compiled.zip", python.FS.readFile("/compiled.zip"));
