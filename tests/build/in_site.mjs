// Runs a Python program with the Pyodide and the library of a built site: `node in_site.mjs SITE PROGRAM`.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [site, program] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${site}/pyodide/pyodide.mjs`));
const python = await loadPyodide();
const extractDir = python.runPython("import site; site.getsitepackages()[0]");
python.unpackArchive(new Uint8Array(readFileSync(`${site}/library.zip`)), "zip", { extractDir });
python.runPython(program);
