// Inside the sandbox: one Python and its window, which run what the editor's page sends. See sandbox.js.

import { stage } from "../p3d/js/display.js";
import { Player } from "../p3d/js/player.js";
import { Python } from "../p3d/python.js";
import { TouchPad } from "../p3d/touch_pad.js";

const [GATHER_MS, MOST_PRINTED] = [30, 200_000];

export function start(config, worker, port) {
  let [news, drawn, pad] = [null, false, null];
  const flush = () => {
    if (news) port.postMessage(news);
    news = null;
  };
  // However busy a program is, the editor's page gets few messages.
  const gather = (more) => {
    if (!news) setTimeout(flush, GATHER_MS);
    news = { ...news, ...more };
  };
  // Of browser/playground_script.py, which `Python` does not know.
  worker.addEventListener("message", (event) => {
    if (!event.data.kept) return;
    event.stopImmediatePropagation();
    gather({ kept: event.data.kept });
  });
  const python = new Python(
    { ...config, touch: navigator.maxTouchPoints > 0 },
    {
      message: (data) => player.receive(data),
      controls(layout) {
        pad ??= new TouchPad(player.input);
        pad.show(layout);
      },
      output: (text) => gather({ printed: ((news?.printed ?? "") + text).slice(-MOST_PRINTED) }),
    },
    worker,
  );
  const player = new Player((reports) => {
    python.send(reports);
    if (drawn || !reports.includes('["drawn"')) return;
    drawn = true;
    port.postMessage({ drawn });
  }, "");
  python.ready.then(
    () => port.postMessage({ ready: true }),
    (error) => port.postMessage({ failed: error.message }),
  );

  // A window that opens must not take the keys from someone who is typing in the editor.
  const focus = stage.focus.bind(stage);
  stage.focus = (options) => document.hasFocus() && focus(options);
  addEventListener("focus", () => focus());

  port.onmessage = async ({ data: { run, stop } }) => {
    if (stop) {
      player.end("");
      return python.stop();
    }
    drawn = false;
    const finished = await python.run(run.file, JSON.stringify(run));
    player.end("");
    flush();
    port.postMessage({ finished });
  };
}
