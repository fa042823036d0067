// What a program prints, and its error. All of it comes from the sandbox, so it is only ever set as text.

const [MOST_LINES, MOST_CHARACTERS] = [1000, 100_000];
const DROPPED = "… earlier output is not shown\n";

export class Output {
  #panel;
  #goTo;
  #printed = document.createElement("pre");
  #text = "";
  #dropped = false;
  #due = false;

  /** `goTo` is called with the number of a line that the reader clicks in an error. */
  constructor(panel, goTo) {
    [this.#panel, this.#goTo] = [panel, goTo];
  }

  clear() {
    [this.#text, this.#dropped, this.#printed.textContent] = ["", false, ""];
    this.#panel.replaceChildren();
  }

  print(text) {
    const whole = this.#text + text;
    this.#text = whole.slice(-MOST_CHARACTERS);
    this.#dropped ||= whole.length > MOST_CHARACTERS;
    if (!this.#due) requestAnimationFrame(() => this.#show());
    this.#due = true;
  }

  /** A traceback, in which each mention of a line of `file` leads there. It replaces an earlier one. */
  error(text, file) {
    const block = Object.assign(document.createElement("pre"), { className: "error", role: "alert" });
    for (const line of text.slice(-MOST_CHARACTERS).trimEnd().split("\n").slice(-MOST_LINES)) {
      const [, indent, name, number, rest] = line.match(/^(\s*)File "(.*)", line (\d+)(.*)/) ?? [];
      if (name === file) {
        const button = Object.assign(document.createElement("button"), { textContent: `Line ${number}` });
        button.onclick = () => this.#goTo(Number(number));
        block.append(indent, button, `${rest.replace(", in <module>", "")}\n`);
      } else block.append(`${line}\n`);
    }
    this.#panel.replaceChildren(this.#printed, block);
    this.#show();
    this.#panel.scrollTop = this.#panel.scrollHeight;
  }

  #show() {
    this.#due = false;
    if (!this.#text) return;
    const panel = this.#panel;
    const atEnd = panel.scrollHeight - panel.scrollTop - panel.clientHeight < 30;
    const lines = this.#text.split("\n");
    this.#dropped ||= lines.length > MOST_LINES + 1;
    this.#text = lines.slice(-MOST_LINES - 1).join("\n");
    this.#printed.textContent = (this.#dropped ? DROPPED : "") + this.#text;
    if (!this.#printed.isConnected) panel.prepend(this.#printed);
    if (atEnd) panel.scrollTop = panel.scrollHeight;
  }
}
