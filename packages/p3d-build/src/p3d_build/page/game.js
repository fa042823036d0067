// The page of a built game: it shows the loading, plays the game, and says how that ended.

import { Python } from "./python.js";
import { TouchPad } from "./touch_pad.js";

const config = JSON.parse(document.body.dataset.config);
const [loading, warning, again, playground] = ["loading", "warning", "again", "playground"].map((id) =>
  document.getElementById(id),
);
const base = new URL(".", location.href);

function showProgress(share) {
  const bar = loading.querySelector("progress");
  // How long Python takes to start is not known.
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
  loading.querySelector("p").textContent = share < 1 ? `Loading… ${Math.floor(100 * share)}%` : "Starting…";
}

function showWarning(text) {
  warning.querySelector("p").textContent = text;
  warning.hidden = false;
}

/** For what keeps the game from starting at all. */
function refuse(text) {
  loading.querySelector("progress").hidden = true;
  loading.querySelector("p").textContent = text;
}

function log(text, stream) {
  if (text.trim()) console[stream === "stderr" ? "warn" : "log"](text.trimEnd());
}

async function play(python, player) {
  const { error, played, fatal } = await python.run(config.target);
  if (error) console.error(error);
  player.end(error ?? "", played ? "" : "The program has ended without opening a window.");
  loading.hidden = true;
  if (error) warning.hidden = true;
  again.hidden = !(played || error);
  again.querySelector("p").hidden = Boolean(error);
  again.querySelector("button").onclick = () => {
    if (fatal) return location.reload();
    again.hidden = true;
    player.end("");
    play(python, player);
  };
}

async function main() {
  let player;
  let pad;
  let firstTitle;
  const python = new Python(
    { ...config, base: base.href, touch: navigator.maxTouchPoints > 0 },
    {
      message(data) {
        player.receive(data);
        if (typeof data === "string") return;
        loading.hidden = true;
        // The link belongs to the first window, such as a menu, and would cover a corner of the others.
        firstTitle ??= document.title;
        playground?.toggleAttribute("hidden", document.title !== firstTitle);
      },
      controls(layout) {
        pad ??= new TouchPad(player.input);
        pad.show(layout);
      },
      progress: showProgress,
      output: log,
      warning: showWarning,
    },
  );
  try {
    // Only now, so that the large downloads are on their way.
    const { Player } = await import(new URL("js/player.js", import.meta.url));
    player = new Player((reports) => python.send(reports), "Loading…");
    await python.ready;
  } catch (error) {
    python.terminate();
    return refuse(`The game can't start: ${error.message}.`);
  }
  await play(python, player);
}

warning.querySelector("button").onclick = () => {
  warning.hidden = true;
  document.getElementById("stage").focus();
};
main();
