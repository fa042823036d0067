// The playground's page: its buttons, and the program that runs beside the editor.

import { MOST_BYTES, MOST_NAME, toFragment } from "./link.js";
import { Output } from "./output.js";
import { FILE, Sandbox } from "./sandbox.js";
import { Workspace } from "./workspace.js";

const $ = (id) => document.getElementById(id);
const config = JSON.parse($("config").textContent);
// The text that was last run. An error marks its line only while the editor still has that text.
let ran = null;

const output = new Output($("output"), (line) => workspace.editor.goTo(line));
const sandbox = new Sandbox($("screen"), config.sandbox, {
  loading(share) {
    // How long Python takes to start is not known.
    if (share < 1) $("progress").value = share;
    else $("progress").removeAttribute("value");
  },
  waiting: () => show("Starting Python…", { running: true, busy: true }),
  started: () => show("", { running: true }),
  drawn() {
    if (!document.activeElement.closest("input, dialog, #editor")) sandbox.focus();
  },
  printed: (text) => output.print(text),
  unkept() {
    const { id, example } = workspace.program;
    const cause = id || example ? "it is over 50 KB, or the storage is full" : "edit the program to make it yours";
    workspace.tell(`The program's kept data is not stored: ${cause}.`);
  },
  ended({ error, line }) {
    show(error ? "The program stopped with an error." : "The program has ended.");
    if (error) output.error(error, FILE);
    // What follows the last place in a traceback, at the margin, says what went wrong.
    const cause = error.slice(Math.max(error.lastIndexOf('  File "'), 0)).match(/^\S.*/ms)?.[0] ?? "";
    if (line && workspace.program.code === ran) workspace.editor.markError(line, cause.slice(0, 1000));
  },
  failed: (reason) => show(`Python can't start: ${reason}. Reload the page to try again.`),
});
const workspace = new Workspace(config, (program) => {
  sandbox.clear(program);
  output.clear();
  // Only the site's own examples run unasked.
  if (program.example) run(program);
  else show("Press Run to start the program.");
});

function show(status, { running = false, busy = false } = {}) {
  [$("status").textContent, $("cover").hidden] = [status, !status];
  [$("stop").disabled, $("progress").hidden] = [!running, !busy];
}

function run(program) {
  ran = program.code;
  output.clear();
  sandbox.run(program);
}

$("run").onclick = () => {
  workspace.editor.clearError();
  workspace.dismiss();
  run(workspace.program);
};

$("stop").onclick = () => {
  sandbox.stop();
  show("Stopped.");
};

$("new").onclick = () => workspace.open({ name: "My program", code: config.starter });
$("open").onclick = () => $("file").click();

$("file").onchange = async () => {
  const [file] = $("file").files;
  try {
    if (file.size > MOST_BYTES) throw new Error("it is over 1 MB");
    const code = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    workspace.add({ name: file.name.replace(/\.py$/i, "").slice(0, MOST_NAME), code, foreign: true });
  } catch (error) {
    workspace.tell(`Can't open ${file.name}: ${error instanceof TypeError ? "it is not UTF-8 text" : error.message}.`);
  }
  $("file").value = "";
};

$("download").onclick = () => {
  const { name, code } = workspace.program;
  const href = URL.createObjectURL(new Blob([code], { type: "text/x-python" }));
  const stem = name.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("_") ?? "program";
  Object.assign(document.createElement("a"), { href, download: `${stem}.py` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};

$("share").onclick = async () => {
  if (new Blob([workspace.program.code]).size > MOST_BYTES) {
    workspace.tell("This program is over 1 MB, which is too long for a link. Use Download.");
    return;
  }
  $("link").value = new URL(await toFragment(workspace.program), location);
  $("sharing").showModal();
  $("link").select();
  try {
    await navigator.clipboard.writeText($("link").value);
    $("copied").textContent = "The link is copied.";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    $("copied").textContent = "Copy the selected link.";
  }
};

const SHORTCUTS = new Map([
  ["Enter", "run"],
  [".", "stop"],
  ["s", "download"],
]);
addEventListener(
  "keydown",
  (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !SHORTCUTS.has(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    $(SHORTCUTS.get(event.key)).click();
  },
  { capture: true },
);
