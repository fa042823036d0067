// A sound's file, which arrives in pieces. A short one is decoded whole, and the browser streams a long one.
// A mix of several files is always decoded.

import { declicked } from "./declick.js";

// The size decides for a sound that has stopped before it is whole.
const [LONGEST_DECODED_SECONDS, LARGEST_DECODED_BYTES] = [60, 1_500_000];
const TYPES = { RIFF: "audio/wav", RF64: "audio/wav", OggS: "audio/ogg", fLaC: "audio/flac" };

async function mixed(context, parts) {
  const decode = async ({ pieces }) => context.decodeAudioData(await new Blob(pieces).arrayBuffer());
  const buffers = (await Promise.all(parts.map(decode))).map((each) => declicked(each, false).buffer);
  const uses = parts.flatMap(({ starts }, k) =>
    starts.map((start) => [Math.round(start * context.sampleRate), buffers[k]]),
  );
  const length = uses.reduce((end, [at, buffer]) => Math.max(end, at + buffer.length), 0);
  const numberOfChannels = buffers.some((buffer) => buffer.numberOfChannels > 1) ? 2 : 1;
  const offline = new OfflineAudioContext({ length, numberOfChannels, sampleRate: context.sampleRate });
  for (const [at, buffer] of uses) {
    const source = new AudioBufferSourceNode(offline, { buffer });
    source.connect(offline.destination);
    source.start(at / context.sampleRate);
  }
  return offline.startRendering();
}

export class SoundFile {
  #pieces = [];
  #parts = [];
  #type;
  #decoded;
  #variants = new Map();
  /** Of a long file, once it is whole. */
  url;

  get ready() {
    return Boolean(this.url || this.#decoded);
  }

  /** Base64; or the seconds at which the next file of a mix starts. */
  append(piece) {
    if (Array.isArray(piece)) {
      this.#pieces = [];
      this.#parts.push({ starts: piece, pieces: this.#pieces });
      return;
    }
    const text = atob(piece);
    const bytes = new Uint8Array(text.length);
    for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
    this.#type ??= TYPES[text.slice(0, 4)] ?? "audio/mpeg";
    this.#pieces.push(bytes);
  }

  async finish(context, seconds) {
    if (this.#parts.length) {
      this.#decoded = await mixed(context, this.#parts.splice(0));
      this.#pieces = [];
      return;
    }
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
