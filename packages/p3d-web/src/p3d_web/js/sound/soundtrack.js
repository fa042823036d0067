// The sound of a saved clip, which was mixed when it was recorded.

const [RATE, FADE_SECONDS] = [48000, 0.005];

export class Soundtrack {
  button = document.createElement("button");
  #context = new AudioContext({ sampleRate: RATE });
  #buffer;
  #playing;
  #muted = false;
  #time;

  /** Each channel holds the differences of 16-bit samples. `time` gives the clip's seconds, or null in a pause. */
  constructor(channels, time) {
    this.#time = time;
    this.#buffer = this.#context.createBuffer(channels.length, channels[0].length, RATE);
    channels.forEach((differences, channel) => {
      const samples = this.#buffer.getChannelData(channel);
      for (let k = 0, sum = 0; k < samples.length; k++) {
        sum = ((sum + differences[k]) << 16) >> 16;
        samples[k] = sum / 32767;
      }
    });
    // A browser may hold the context back until a click.
    this.#context.onstatechange = () => this.follow();
    this.button.addEventListener("click", () => {
      this.#muted = this.#audible;
      this.allow();
      this.follow();
    });
  }

  get #audible() {
    return !this.#muted && this.#context.state === "running";
  }

  /** Call it in a click. */
  allow() {
    this.#context.resume();
  }

  /** Play from the clip's time, or stop. */
  follow() {
    const [context, time, now] = [this.#context, this.#time(), this.#context.currentTime];
    this.button.textContent = this.#audible ? "Mute" : "Sound";
    this.#playing?.fader.gain.setTargetAtTime(0, now, FADE_SECONDS);
    this.#playing?.source.stop(now + 12 * FADE_SECONDS);
    this.#playing = null;
    if (time === null || !this.#audible) return;
    const source = new AudioBufferSourceNode(context, { buffer: this.#buffer, loop: true });
    const fader = new GainNode(context, { gain: 0 });
    fader.gain.setTargetAtTime(1, now, FADE_SECONDS);
    source.connect(fader).connect(context.destination);
    source.start(now, time % this.#buffer.duration);
    this.#playing = { source, fader };
  }
}
