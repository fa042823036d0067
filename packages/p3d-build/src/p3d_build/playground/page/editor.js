// CodeMirror, set up for Python and for p3d's names.

import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

export class Editor {
  #view;
  #extensions;

  /** `names` are the completions after `p3d.`, and `changed` is called with the text after each edit. */
  constructor(parent, names, changed) {
    const complete = (context) => {
      const word = context.matchBefore(/\bp3d\.\w*/);
      return word && { from: word.from + "p3d.".length, options: names, validFor: /^\w*$/ };
    };
    this.#extensions = [
      [lineNumbers(), highlightActiveLine(), highlightActiveLineGutter(), highlightSpecialChars(), drawSelection()],
      [history(), indentOnInput(), indentUnit.of("    "), bracketMatching(), closeBrackets()],
      [python(), syntaxHighlighting(classHighlighter), highlightSelectionMatches(), EditorView.lineWrapping],
      [autocompletion({ icons: false }), pythonLanguage.data.of({ autocomplete: complete })],
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
      keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab]),
      EditorView.theme({}, { dark: true }),
      EditorView.contentAttributes.of({ "aria-label": "Python program" }),
      EditorView.updateListener.of((update) => update.docChanged && changed(this.text)),
    ];
    this.#view = new EditorView({ parent });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** Shows another program. Undo does not lead back into the last one. */
  open(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  clearError() {
    this.#view.dispatch(setDiagnostics(this.#view.state, []));
  }

  markError(number, message) {
    const { from, to, text } = this.#line(number);
    const mark = { from: from + Math.max(text.search(/\S/), 0), to, severity: "error", message };
    this.#view.dispatch(setDiagnostics(this.#view.state, [mark]), {
      effects: EditorView.scrollIntoView(from, { yMargin: 60 }),
    });
  }

  goTo(number) {
    this.#view.dispatch({ selection: { anchor: this.#line(number).to }, scrollIntoView: true });
    this.#view.focus();
  }

  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }
}
