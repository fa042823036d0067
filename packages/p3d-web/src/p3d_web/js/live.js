// The page of a program that runs outside the browser, and is reached over a socket.

import { notify, settings } from "./display.js";
import { Player } from "./player.js";

// Close codes: the program has ended, it has opened its next window, and another page has taken it over.
const [ENDED, RESTARTED, REPLACED] = [1001, 1012, 4000];
const [RETRY_MS, MOST_RETRIES] = [1000, 60];

class Live {
  #socket;
  #retries = 0;
  #player = new Player(
    (data) => this.#socket?.readyState === WebSocket.OPEN && this.#socket.send(data),
    "Waiting for the program…",
  );

  connect() {
    const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      this.#retries = 0;
      this.#player.receive(data);
    };
    socket.onclose = ({ code }) => this.#closed(code);
    this.#socket = socket;
  }

  #closed(code) {
    const player = this.#player;
    player.stop();
    if (settings.headless) window.close();
    else if (code === RESTARTED) this.connect();
    else if (code === REPLACED) player.notify("The program is open in another page. Reload this one to take it back.");
    else if (code === ENDED || ++this.#retries > MOST_RETRIES) player.notify("The program has ended.");
    else {
      player.notify("The connection is lost. Trying again…");
      setTimeout(() => this.connect(), RETRY_MS);
    }
  }
}

document.body.style.background = "black";
try {
  new Live().connect();
} catch (error) {
  notify(`Can't draw: ${error.message}`);
  if (settings.headless) window.close();
}
