// Fading the edges of a decoded sound where they would click, by the rules of p3d_core/_sound/declick.py.

const [FADE_SECONDS, SHORTEST_FADED_LOOP_SECONDS] = [0.002, 0.02];
const [ROUGHER, FRAMES_BESIDE, INAUDIBLE] = [1.5, 1024, 1e-3];

const differences = (samples) => samples.slice(1).map((each, k) => each - samples[k]);
const bends = (samples) => differences(differences(samples));
const largest = (lists) => Math.max(0, ...lists.flat().map(Math.abs));
const standsOut = (edge, beside) => largest(edge) > ROUGHER * largest(beside) + INAUDIBLE;

/** A buffer to play once or to loop, and whether its start is still abrupt, as a seamless loop's may be. */
export function declicked(buffer, loop) {
  const { length, numberOfChannels, sampleRate } = buffer;
  const channels = Array.from({ length: numberOfChannels }, (_, k) => buffer.getChannelData(k));
  const heads = channels.map((samples) => [...samples.subarray(0, FRAMES_BESIDE)]);
  const tails = channels.map((samples) => [...samples.subarray(-FRAMES_BESIDE)]);
  const firsts = heads.map((head) => head[0]);
  const lasts = tails.map((tail) => tail.at(-1));
  const seams = heads.map((head, k) => bends([...tails[k].slice(-2), ...head.slice(0, 2)]));
  const abrupt = standsOut(firsts, heads.map(differences));
  const seam = buffer.duration >= SHORTEST_FADED_LOOP_SECONDS && standsOut(seams, [...heads, ...tails].map(bends));
  const [fadesIn, fadesOut] = loop ? [seam, seam] : [abrupt, standsOut(lasts, tails.map(differences))];
  if (!fadesIn && !fadesOut) return { buffer, abrupt };
  const faded = new AudioBuffer({ length, numberOfChannels, sampleRate });
  const count = Math.min(Math.round(FADE_SECONDS * sampleRate), length >> 1);
  channels.forEach((given, channel) => {
    const samples = faded.getChannelData(channel);
    samples.set(given);
    for (let k = 0; k < count; k++) {
      const rise = Math.sin(((Math.PI / 2) * (k + 1)) / (count + 1)) ** 2;
      if (fadesIn) samples[k] *= rise;
      if (fadesOut) samples[length - 1 - k] *= rise;
    }
  });
  return { buffer: faded, abrupt: abrupt && !fadesIn };
}
