// The zip files that the build writes. The browser inflates them while Python starts, far sooner than Python would.

const END_SIZE = 22;
const STORED = 0;

/** Each entry's name and bytes. */
export function unzip(buffer) {
  const view = new DataView(buffer);
  const [short, long] = [(at) => view.getUint16(at, true), (at) => view.getUint32(at, true)];
  const end = buffer.byteLength - END_SIZE;
  if (end < 0 || long(end) !== 0x06054b50) throw new Error("a zip file of the game is damaged or cut short");
  const entries = [];
  const directory = long(end + 16);
  for (
    let at = directory;
    at < directory + long(end + 12);
    at += 46 + short(at + 28) + short(at + 30) + short(at + 32)
  ) {
    const name = new TextDecoder().decode(new Uint8Array(buffer, at + 46, short(at + 28)));
    const header = long(at + 42);
    const packed = new Uint8Array(buffer, header + 30 + short(header + 26) + short(header + 28), long(at + 20));
    entries.push(short(at + 10) === STORED ? [name, packed] : inflated(packed).then((bytes) => [name, bytes]));
  }
  return Promise.all(entries);
}

async function inflated(packed) {
  const { readable, writable } = new DecompressionStream("deflate-raw");
  const writer = writable.getWriter();
  // A failure also reaches the reader.
  Promise.all([writer.write(packed), writer.close()]).catch(() => {});
  return new Uint8Array(await new Response(readable).arrayBuffer());
}
