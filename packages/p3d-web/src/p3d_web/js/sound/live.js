// The sound of a running program, from the messages of _sound.py.

import { Channel } from "./channel.js";
import { SoundFile } from "./files.js";

// A voice that can begin so soon after its time still plays from its beginning.
const LATE_SECONDS = 0.2;
// One that is still to come is scheduled so far ahead.
const AHEAD_SECONDS = 0.5;
// The two clocks are matched again only when they are so far apart, so that a rhythm stays steady.
const DRIFT_SECONDS = 0.05;
const [THRESHOLD_DB, RATIO] = [-2, 20];

/** A compressor as a limiter. The gain after it takes back the make-up gain that the standard gives it. */
function limiter(context) {
  const settings = { threshold: THRESHOLD_DB, ratio: RATIO, knee: 0, attack: 0.001, release: 0.1 };
  const compressor = new DynamicsCompressorNode(context, settings);
  const gain = 10 ** ((0.6 * THRESHOLD_DB * (1 - 1 / RATIO)) / 20);
  compressor.connect(new GainNode(context, { gain })).connect(context.destination);
  // With no input it would sleep, and wake with its gain turned down.
  const silence = new ConstantSourceNode(context, { offset: 0 });
  silence.connect(compressor);
  silence.start();
  return compressor;
}

export class LiveSound {
  #context;
  #output;
  #files = new Map();
  #channels = new Map();
  #voices = [];
  #time = 0;
  /** The context's time at the program's 0. */
  #origin = 0;
  #button = Object.assign(document.createElement("button"), { id: "unmute", textContent: "Sound on" });

  receive({ time, free, pieces, voices }) {
    if (!this.#context) this.#open();
    for (const number of free) {
      this.#files.get(number)?.free();
      this.#files.delete(number);
    }
    for (const [number, piece] of pieces) {
      if (!this.#files.has(number)) this.#files.set(number, new SoundFile());
      const file = this.#files.get(number);
      if (piece !== null) file.append(piece);
      else {
        file.finish(this.#context, voices.find((voice) => voice.sound === number)?.seconds).then(
          () => this.#update(),
          (error) => console.warn(`p3d: this browser can't decode a sound: ${error.message}`),
        );
      }
    }
    [this.#voices, this.#time] = [voices, time];
    const origin = this.#context.currentTime - time;
    if (Math.abs(origin - this.#origin) > DRIFT_SECONDS) this.#origin = origin;
    this.#update();
  }

  /** Stop, and forget the files: the next connection sends its own. */
  reset() {
    if (this.#context) this.receive({ time: 0, free: [...this.#files.keys()], pieces: [], voices: [] });
  }

  #open() {
    this.#context = new AudioContext({ sampleRate: 48000, latencyHint: "interactive" });
    this.#output = limiter(this.#context);
    // A browser allows sound only after a click or a key.
    for (const kind of ["pointerdown", "pointerup", "keydown"]) {
      addEventListener(kind, () => this.#context.state === "running" || this.#context.resume(), true);
    }
    this.#context.onstatechange = () => this.#update();
    // The keys stay with the game.
    this.#button.onmousedown = (event) => event.preventDefault();
    document.body.append(this.#button);
  }

  #update() {
    const running = this.#context.state === "running";
    this.#button.hidden = running || !this.#voices.length;
    const wanted = new Map(running ? this.#voices.map((voice) => [voice.number, voice]) : []);
    for (const [number, channel] of this.#channels) {
      if (wanted.has(number)) continue;
      channel.stop();
      this.#channels.delete(number);
    }
    for (const [number, voice] of wanted) {
      if (this.#channels.has(number)) this.#channels.get(number).follow(voice);
      else this.#begin(voice);
    }
  }

  #begin(voice) {
    const [file, wait, now] = [this.#files.get(voice.sound), voice.since - this.#time, this.#context.currentTime];
    if (!file?.ready || wait > (file.url ? 0 : AHEAD_SECONDS)) return;
    const when = wait > 0 ? Math.max(this.#origin + voice.since, now) : now;
    const position = wait < -LATE_SECONDS ? voice.position : 0;
    this.#channels.set(voice.number, new Channel(this.#output, file, voice, when, position));
  }
}
