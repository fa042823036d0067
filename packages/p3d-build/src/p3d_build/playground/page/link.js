// A program as the text after the # of an address, which a browser never sends to the host.

export const MOST_BYTES = 1_000_000;
export const MOST_NAME = 60;
const VERSION = "1";

export async function toFragment({ name, code }) {
  const packed = new Blob([code]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const program = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `#${new URLSearchParams({ v: VERSION, name, program })}`;
}

/** The program in a link's fields. What is wrong with them is thrown as a sentence for the reader. */
export async function fromFields(fields) {
  if (fields.get("v") !== VERSION) throw new Error("This link was made by another version of the playground.");
  const pieces = [];
  let size = 0;
  try {
    const text = atob(fields.get("program").replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(text, (letter) => letter.charCodeAt(0))]);
    const reader = packed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
    while (size <= MOST_BYTES) {
      const { value, done } = await reader.read();
      if (done) break;
      pieces.push(value);
      size += value.length;
    }
  } catch {
    throw new Error("This link is cut short or damaged. Ask for it again, and copy all of it.");
  }
  if (size > MOST_BYTES) throw new Error("The program in this link is over 1 MB, which is too long.");
  return { name: fields.get("name")?.slice(0, MOST_NAME) || "Shared program", code: await new Blob(pieces).text() };
}
