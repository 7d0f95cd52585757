/**
 * The box of a formula. What is typed is a draft, which the server checks in a dry run at each pause. It becomes a write
 * only when it is entered or left, and only if the server would take it; until then it is kept, with its error.
 */
import { setText } from "../../pages/page.ts";
import { callAt, completionsAt, type Word, wordsFor } from "../model/completion.ts";
import { formulaFor } from "../model/formulas.ts";
import { type Path, pathOf, pointerOf, startsWith } from "../model/json.ts";
import { isFormula, type Stage } from "../model/schema.ts";
import type { Problem } from "../model/store.ts";
import { describe, type Editor } from "../session/editor.ts";
import { button, h, iconButton } from "../ui/dom.ts";
import { Check, List, X } from "../ui/glyphs.ts";
import { report } from "../ui/toasts.ts";
import { Suggestions } from "./suggestions.ts";
import type { Binding, Control } from "./widgets.ts";

const PAUSE_MILLISECONDS = 250;
const TOKENS = /\/\/.*|\/\*[\s\S]*?\*\/|#\w+|\d*\.?\d+(?:e[-+]?\d+)?\b|\.?\w+|[\s\S]/giu;
/** What a phone's keyboard keeps on its other pages. */
const SIGNS = [..."()+-*/^,."];

/** It outlasts its box. Its text has no "=". */
export interface Draft {
  text: string;
  problem?: Problem;
}

function classOf(token: string, words: Word[]): string | undefined {
  if (/^\/[/*]/.test(token)) return "comment";
  if (/^(#|\.?\d)/.test(token)) return "literal";
  return token === "let" ? "keyword" : words.find(({ name }) => name === token)?.kind;
}

/** The token that holds the offset `fault` is marked; past the end, a space is. */
function coloured(text: string, words: Word[], fault: number): HTMLElement[] {
  return [...`${text} `.matchAll(TOKENS)].map(({ 0: token, index }) =>
    h(fault >= index && fault < index + token.length ? "mark" : "span", { class: classOf(token, words) }, token),
  );
}

export class FormulaBox implements Control {
  readonly element: HTMLElement;
  readonly #editor: Editor;
  readonly #drafts: Map<string, Draft>;
  readonly #path: Path;
  readonly #key: string;
  readonly #binding: Binding;
  readonly #input: HTMLTextAreaElement;
  readonly #backdrop = h("pre", { "aria-hidden": true });
  readonly #message = h("p", { class: "problem", role: "alert", hidden: true });
  readonly #suggestions: Suggestions;
  #painted = "";
  /** The document that the draft was last checked against. */
  #checked?: unknown;
  #pause?: ReturnType<typeof setTimeout>;
  #applying?: Draft;

  constructor(editor: Editor, drafts: Map<string, Draft>, path: Path, binding: Binding) {
    [this.#editor, this.#drafts, this.#path, this.#key, this.#binding] = [
      editor,
      drafts,
      path,
      pointerOf(path),
      binding,
    ];
    this.#input = h("textarea", {
      rows: 1,
      spellcheck: "false",
      autocapitalize: "off",
      autocorrect: "off",
      autocomplete: "off",
      enterkeyhint: "done",
      "aria-label": `${binding.label} formula`,
      "aria-description": binding.field.help,
      oninput: (event: InputEvent) => this.#typed(event),
      onkeydown: (event: KeyboardEvent) => this.#press(event),
      onkeyup: ({ key }: KeyboardEvent) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && this.#suggest(false),
      onclick: () => this.#suggest(false),
      onfocus: () => this.#suggest(this.#input.value === ""),
      onblur: () => this.#left(),
    });
    this.#suggestions = new Suggestions(this.#input, (word) => this.#complete(word));
    const { label } = binding;
    const keepsFocus = { tabindex: -1, onmousedown: (event: Event) => event.preventDefault() };
    this.element = h(
      "div",
      { class: "formula" },
      h(
        "div",
        { class: "box" },
        h("span", { "aria-hidden": true }, "="),
        h("div", { class: "text" }, this.#backdrop, this.#input),
        iconButton(X, `Discard the draft of ${label}`, () => this.#discard(), { ...keepsFocus, keys: "Escape" }),
        iconButton(Check, `Apply the draft of ${label}`, () => this.#apply(), { ...keepsFocus, keys: "Enter" }),
      ),
      h(
        "div",
        { class: "signs" },
        iconButton(List, "List names and functions", () => this.#suggest(true), keepsFocus),
        ...SIGNS.map((sign) => button(sign, () => this.#insert(sign), keepsFocus)),
      ),
      this.#message,
      this.#suggestions.element,
    );
  }

  refresh(): void {
    const draft = this.#draft;
    const text = draft?.text ?? this.#stored ?? "";
    if (this.#input.value !== text) this.#input.value = text;
    if (draft && this.#checked !== this.#editor.store.confirmed) this.#checkSoon();
    const { pointer = this.#key, column, detail = "" } = draft?.problem ?? {};
    const isHere = startsWith(pathOf(pointer), this.#path) || startsWith(this.#path, pathOf(pointer));
    // The server counts characters, from the "=" as 1.
    const fault = isHere && column ? [...text].slice(0, Math.max(0, column - 2)).join("").length : -1;
    // A word that is still being typed is no mistake yet.
    const isEarly = this.#suggestions.chosen !== undefined && (text === "" || fault >= this.#completions().start);
    const words = this.#words;
    const state = JSON.stringify([text, fault, isEarly, words.length]);
    if (state !== this.#painted) this.#backdrop.replaceChildren(...coloured(text, words, isEarly ? -1 : fault));
    this.#painted = state;
    setText(this.#message, isEarly ? "" : isHere ? detail : describe({ pointer, detail }));
    this.#message.hidden = !detail || isEarly;
    this.#input.ariaInvalid = String(!this.#message.hidden);
    this.#input.toggleAttribute("data-typing", draft !== undefined);
    this.element.classList.toggle("draft", draft !== undefined);
  }

  get #draft(): Draft | undefined {
    return this.#drafts.get(this.#key);
  }

  get #stored(): string | undefined {
    const value = this.#binding.read();
    return isFormula(value) ? value.slice(1) : undefined;
  }

  get #words(): Word[] {
    return wordsFor(this.#editor.language, this.#editor.document, this.#path, this.#binding.field.stage as Stage);
  }

  #completions() {
    return completionsAt(this.#words, this.#input.value, this.#input.selectionEnd);
  }

  #suggest(offers: boolean): void {
    const matches = offers ? this.#completions().matches : [];
    const call = callAt(this.#words, this.#input.value, this.#input.selectionEnd);
    if (matches.length === 0 && call) this.#suggestions.explain(call.word, call.argument);
    else this.#suggestions.offer(matches);
    this.refresh();
  }

  #closeSuggestions(): void {
    this.#suggestions.offer([]);
    this.refresh();
  }

  /** As if typed, so that the box's own undo has it. No other call does that. */
  #insert(text: string): void {
    document.execCommand("insertText", false, text);
  }

  #complete({ name, kind }: Word): void {
    const { start, end } = this.#completions();
    const opens = kind === "function" && this.#input.value[end] !== "(";
    this.#input.setSelectionRange(start, end);
    this.#insert(opens ? `${name}(` : name);
    this.#suggest(false);
  }

  #typed({ inputType }: InputEvent): void {
    const input = this.#input;
    // The "=" stands outside the box, and people type or paste it all the same.
    if (input.value.startsWith("=")) input.setRangeText("", 0, 1);
    if (input.value === this.#stored) this.#drafts.delete(this.#key);
    // The last message stays until the next check, so that the form does not jump with each key.
    else
      this.#drafts.set(this.#key, {
        text: input.value,
        problem: this.#draft?.problem && { detail: this.#message.textContent ?? "" },
      });
    this.#checkSoon();
    this.#suggest(input.value === "" || (inputType !== "insertFromPaste" && this.#completions().typed !== ""));
  }

  #press(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, isComposing } = event;
    const { chosen } = this.#suggestions;
    const isWhole = chosen?.name === this.#completions().typed && chosen?.kind !== "function";
    // The list is never a stop of its own.
    if (key === "Tab" && isWhole) this.#closeSuggestions();
    // With nothing typed, undo and redo are the editor's.
    if (key.toLowerCase() === "z" && (ctrlKey || event.metaKey) && !this.#draft)
      this.#editor[shiftKey ? "redo" : "undo"]();
    else if (isComposing || shiftKey) return;
    else if (chosen && (key === "ArrowDown" || key === "ArrowUp")) this.#suggestions.step(key === "ArrowUp" ? -1 : 1);
    else if (chosen && !isWhole && (key === "Enter" || key === "Tab")) this.#complete(chosen);
    else if (key === "Enter") this.#apply();
    else if (key === "Escape" && !this.#suggestions.element.hidden && this.#input.value) this.#closeSuggestions();
    else if (key === "Escape" && this.#draft) this.#discard();
    else if (key === " " && ctrlKey) this.#suggest(true);
    else return;
    event.preventDefault();
  }

  /** The box keeps the focus when only its window loses it, as when someone looks up a function. */
  #left(): void {
    this.#closeSuggestions();
    // Not until the focus has arrived, since applying may rebuild the form.
    if (document.activeElement !== this.#input) setTimeout(() => this.#apply());
  }

  #checkSoon(): void {
    this.#checked = this.#editor.store.confirmed;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#draft?.text.trim() && this.#check(this.#draft), PAUSE_MILLISECONDS);
  }

  async #check(draft: Draft): Promise<void> {
    draft.problem = await this.#editor.dryRun({ path: this.#path, value: `=${draft.text}` });
    this.refresh();
  }

  #discard(): void {
    this.#drafts.delete(this.#key);
    this.#closeSuggestions();
    this.#editor.changed.emit();
  }

  async #apply(): Promise<void> {
    const draft = this.#draft;
    if (!draft || draft === this.#applying) return;
    const text = draft.text.trim();
    const isNumber = ["number", "random", "curve"].includes(this.#binding.field.kind) && Number.isFinite(Number(text));
    const value = isNumber ? Number(text) : `=${text}`;
    if (!text || `=${text}` === formulaFor(this.#binding.read())) return this.#discard();
    this.#suggestions.offer([]);
    this.#applying = draft;
    draft.problem = await this.#editor.dryRun({ path: this.#path, value });
    this.#applying = undefined;
    if (draft !== this.#draft) return;
    if (!draft.problem) {
      this.#binding.write(value);
      return this.#discard();
    }
    if (!this.element.isConnected) report(`${this.#binding.label} was not changed: ${draft.problem.detail}`);
    this.#editor.changed.emit();
  }
}
