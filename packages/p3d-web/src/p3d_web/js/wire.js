// Messages from the program, as _wire.py writes them.

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  float32: Float32Array,
};

/** The message that starts at `start`, and where the next one does. */
export function unpack(buffer, start = 0) {
  const [textSize, arraysSize] = new Uint32Array(buffer, start, 2);
  const arrays = start + 8 + textSize;
  const text = new TextDecoder().decode(new Uint8Array(buffer, start + 8, textSize));
  const message = JSON.parse(text, (_, value) => {
    if (!value?.$) return value;
    const [type, offset, count] = value.$;
    // A copy, or a small mesh would keep the whole message alive.
    return new TYPES[type](buffer, arrays + offset, count).slice();
  });
  return [message, arrays + arraysSize];
}
