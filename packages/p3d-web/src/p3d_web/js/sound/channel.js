// One voice as nodes of Web Audio: a source, and a gain for each ear.

// The time constant of a glide, and the time after which one has as good as ended.
const [GLIDE_SECONDS, FADED_SECONDS] = [0.007, 0.08];
// Browsers refuse to play a stream more slowly.
const LOWEST_STREAM_RATE = 1 / 16;

export class Channel {
  #context;
  #ears;
  #merger;
  #source;
  #element;
  #last;

  /** It starts at the context's time `when`, `position` seconds into the file. */
  constructor(output, file, voice, when, position) {
    const context = output.context;
    const samples = file.url ? null : file.samples(voice.loop);
    const fadesIn = position > 0 || !samples || samples.abrupt;
    [this.#context, this.#last] = [context, voice];
    this.#merger = new ChannelMergerNode(context, { numberOfInputs: 2 });
    const input = new GainNode(context, { channelCount: voice.placed ? 1 : 2, channelCountMode: "explicit" });
    const sides = voice.placed ? input : input.connect(new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
    this.#ears = [voice.left, voice.right].map((gain, side) => {
      const ear = new GainNode(context, { gain });
      sides.connect(ear, voice.placed ? 0 : side).connect(this.#merger, 0, side);
      return ear.gain;
    });
    this.#merger.connect(output);
    const fadeIn = (at) => input.gain.setTargetAtTime(1, at, GLIDE_SECONDS);
    if (fadesIn) input.gain.value = 0;
    if (samples) {
      this.#buffer(samples.buffer, voice, when, position).connect(input);
      if (fadesIn) fadeIn(when);
    } else {
      this.#stream(file.url, voice, position).connect(input);
      this.#element.onplaying = () => fadeIn(context.currentTime);
    }
  }

  #buffer(buffer, { loop, pitch }, when, position) {
    this.#source = new AudioBufferSourceNode(this.#context, { buffer, loop, playbackRate: pitch });
    this.#source.onended = () => this.#merger.disconnect();
    this.#source.start(when, loop ? position % buffer.duration : Math.min(position, buffer.duration));
    return this.#source;
  }

  #stream(url, { loop, pitch }, position) {
    const playbackRate = Math.max(pitch, LOWEST_STREAM_RATE);
    const element = Object.assign(new Audio(url), { loop, preservesPitch: false, playbackRate });
    const asked = performance.now();
    element.onloadedmetadata = () => {
      const at = position && position + (pitch * (performance.now() - asked)) / 1000;
      if (!loop && at >= element.duration) return;
      if (at) element.currentTime = at % element.duration;
      // It is refused if the voice stops first.
      element.play().catch(() => {});
    };
    this.#element = element;
    return this.#context.createMediaElementSource(element);
  }

  follow(voice) {
    const glide = (parameter, value) => parameter.setTargetAtTime(value, this.#context.currentTime, GLIDE_SECONDS);
    if (voice.left !== this.#last.left) glide(this.#ears[0], voice.left);
    if (voice.right !== this.#last.right) glide(this.#ears[1], voice.right);
    if (voice.pitch !== this.#last.pitch) {
      if (this.#source) glide(this.#source.playbackRate, voice.pitch);
      else this.#element.playbackRate = Math.max(voice.pitch, LOWEST_STREAM_RATE);
    }
    this.#last = voice;
  }

  stop() {
    this.follow({ ...this.#last, left: 0, right: 0 });
    this.#source?.stop(this.#context.currentTime + FADED_SECONDS);
    if (!this.#element) return;
    setTimeout(() => {
      this.#element.removeAttribute("src");
      this.#element.load();
      this.#merger.disconnect();
    }, 1000 * FADED_SECONDS);
  }
}
