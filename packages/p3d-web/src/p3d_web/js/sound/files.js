// A sound's file, which arrives in pieces. A short one is decoded whole, and the browser streams a long one.

import { declicked } from "./declick.js";

// The size decides where the program can't tell the length.
const [LONGEST_DECODED_SECONDS, LARGEST_DECODED_BYTES] = [60, 1_500_000];
const TYPES = { RIFF: "audio/wav", RF64: "audio/wav", OggS: "audio/ogg", fLaC: "audio/flac" };

export class SoundFile {
  #pieces = [];
  #type;
  #decoded;
  #variants = new Map();
  /** Of a long file, once it is whole. */
  url;

  get ready() {
    return Boolean(this.url || this.#decoded);
  }

  append(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
    this.#type ??= TYPES[text.slice(0, 4)] ?? "audio/mpeg";
    this.#pieces.push(bytes);
  }

  async finish(context, seconds) {
    const blob = new Blob(this.#pieces.splice(0), { type: this.#type });
    const long = seconds ? seconds > LONGEST_DECODED_SECONDS : blob.size > LARGEST_DECODED_BYTES;
    if (long) this.url = URL.createObjectURL(blob);
    else this.#decoded = await context.decodeAudioData(await blob.arrayBuffer());
  }

  samples(loop) {
    if (!this.#variants.has(loop)) this.#variants.set(loop, declicked(this.#decoded, loop));
    return this.#variants.get(loop);
  }

  free() {
    if (this.url) URL.revokeObjectURL(this.url);
  }
}
