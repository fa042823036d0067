// Which program is open. The address says so, which gives each tab its own, also after a reload.

import { Editor } from "./editor.js";
import { fromFields } from "./link.js";
import * as programs from "./programs.js";

const [list, name, kept, remove, message] = ["programs", "name", "kept", "delete", "message"].map((id) =>
  document.getElementById(id),
);
const FOREIGN = "This program came from a link or a file. Read it, and press Run when you want to run it.";
const NOT_KEPT = "This browser can't keep your work: its storage is full or turned off. Use Download to keep it.";

export class Workspace {
  /** `{ name, code }`, with the `id` of one that is kept, the `example` that it is, and whether it is `foreign`. */
  program = null;
  editor;
  #examples;
  #opened;
  #unkept = false;

  /** `opened` is called with each program that takes the editor. */
  constructor({ examples, names }, opened) {
    [this.#examples, this.#opened] = [examples, opened];
    this.editor = new Editor(document.getElementById("editor"), names, (code) => this.#keep({ code }));
    list.onchange = () => this.#follow(list.value);
    name.onchange = () => this.#keep({ name: name.value.trim() || this.program.name });
    remove.onclick = () => this.#remove();
    addEventListener("hashchange", () => this.#follow(location.hash));
    addEventListener("storage", () => this.#noticeOtherTab());
    addEventListener("beforeunload", (event) => this.#unkept && event.preventDefault());
    this.#follow(location.hash);
  }

  /** Shows a program, which is kept from its first edit. Returns whether it took the place of the last one. */
  open(program, fragment = "") {
    const agreed = !this.#unkept || confirm("Your changes could not be kept in this browser. Leave them?");
    if (agreed) {
      [this.program, this.#unkept] = [program, false];
      history.replaceState(null, "", fragment || location.pathname + location.search);
      this.editor.open(program.code);
      this.tell(program.foreign && !program.id ? FOREIGN : "");
      this.#opened(program);
    }
    this.#show();
    return agreed;
  }

  /** Shows a program and keeps it at once. */
  add(program) {
    if (this.open(program)) this.#keep();
  }

  tell(text) {
    [message.textContent, message.hidden] = [text, !text];
  }

  /** Takes the message away, unless it says that work may be lost. */
  dismiss() {
    if (!this.#unkept) this.tell("");
  }

  async #follow(fragment) {
    const fields = new URLSearchParams(fragment.slice(1));
    try {
      if (fields.has("program")) this.open({ ...(await fromFields(fields)), foreign: true }, fragment);
      else if (fields.has("example") || fields.has("mine")) this.open(this.#named(fields), fragment);
      else this.#openUsual();
    } catch (error) {
      if (!this.program) this.#openUsual();
      this.tell(error.message);
    }
  }

  #named(fields) {
    const found = fields.has("mine")
      ? programs.load(fields.get("mine"))
      : this.#examples.find(({ example }) => example === fields.get("example"));
    if (found) return found;
    if (fields.has("example")) throw new Error("This playground has no such example.");
    throw new Error("That program is not kept in this browser. To pass a program on, use Share.");
  }

  #openUsual() {
    const program = programs.all()[0] ?? this.#examples[0];
    this.open(program, fragmentOf(program));
  }

  #keep(changes = {}) {
    const { example, name } = this.program;
    try {
      this.program = programs.save(this.program, { ...(example && { name: `My ${name}` }), ...changes });
      if (location.hash !== fragmentOf(this.program)) history.replaceState(null, "", fragmentOf(this.program));
      if (this.#unkept) this.tell("");
      this.#unkept = false;
    } catch {
      // What is stored is no longer this text, so a later save makes a program of its own.
      [this.program, this.#unkept] = [{ ...this.program, ...changes, id: null, example: null }, true];
      this.tell(NOT_KEPT);
    }
    this.#show();
  }

  #noticeOtherTab() {
    const { id, name } = this.program ?? {};
    if (id && !programs.isIntact(this.program)) {
      if (programs.load(id)) {
        this.#keep();
        if (!this.#unkept) this.tell(`Another tab changed “${name}”. This tab's version is “${this.program.name}”.`);
      } else {
        this.program = { ...this.program, id: null };
        this.tell(`Another tab deleted “${name}”. Change it to keep it again.`);
      }
    }
    if (this.program) this.#show();
  }

  #remove() {
    if (!confirm(`Delete “${this.program.name}”? This can't be undone.`)) return;
    programs.remove(this.program.id);
    this.#openUsual();
  }

  #show() {
    const { program } = this;
    const group = (label, members) => {
      const element = Object.assign(document.createElement("optgroup"), { label });
      element.append(...members.map((member) => new Option(member.name, fragmentOf(member))));
      return members.length ? [element] : [];
    };
    const prompt = Object.assign(new Option("Examples and programs…", ""), { disabled: true });
    list.replaceChildren(prompt, ...group("Your programs", programs.all()), ...group("Examples", this.#examples));
    list.value = fragmentOf(program);
    name.value = program.name;
    remove.hidden = !program.id;
    const draft = this.#unkept ? "Not kept" : "Kept once you edit it";
    kept.textContent = program.id ? "Kept in this browser" : draft;
  }
}

function fragmentOf({ id, example }) {
  if (id) return `#${new URLSearchParams({ mine: id })}`;
  return example ? `#${new URLSearchParams({ example })}` : "";
}
