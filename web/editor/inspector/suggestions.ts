/** The list under a formula: the words that could come next, or the arguments of the call that the caret is in. */
import type { Word } from "../model/completion.ts";
import { h, present, prose } from "../ui/dom.ts";

let made = 0;

export class Suggestions {
  readonly element: HTMLElement;
  readonly #input: HTMLElement;
  readonly #take: (word: Word) => void;
  readonly #list = h("div", {
    role: "listbox",
    id: `suggestions-${++made}`,
    "aria-label": "Suggestions",
    tabindex: 0,
  });
  readonly #help = h("p");
  #words: Word[] = [];
  #chosen = 0;

  constructor(input: HTMLElement, take: (word: Word) => void) {
    this.#input = input;
    this.#take = take;
    // A press must leave the focus, and a phone's keyboard, where they are.
    const onmousedown = (event: Event) => event.preventDefault();
    this.element = h("div", { class: "suggestions", hidden: true, onmousedown }, this.#list, this.#help);
    input.setAttribute("aria-autocomplete", "list");
    input.setAttribute("aria-controls", this.#list.id);
  }

  /** Undefined unless words are on offer. */
  get chosen(): Word | undefined {
    return this.#words[this.#chosen];
  }

  offer(words: Word[]): void {
    this.#words = words;
    const optionOf = (word: Word, index: number) =>
      h(
        "div",
        { role: "option", id: `${this.#list.id}-${index}`, onclick: () => this.#take(word) },
        h("code", { class: word.kind }, word.name),
        word.kind === "function" ? h("code", {}, `(${word.detail})`) : h("small", {}, word.detail),
      );
    this.#list.replaceChildren(...words.map(optionOf));
    this.element.hidden = this.#list.hidden = words.length === 0;
    this.#input.removeAttribute("aria-activedescendant");
    if (words.length > 0) this.#choose(0);
  }

  explain({ name, detail, help }: Word, argument: number): void {
    this.offer([]);
    const parts = detail
      .split(/([^,[\] ][^,[\]]*)/)
      .map((part, at) => (at === 2 * argument + 1 ? h("b", {}, part) : part));
    this.#help.replaceChildren(h("code", { class: "call" }, `${name}(`, ...parts, ")"), ...present(prose(help)));
    this.element.hidden = false;
  }

  step(by: number): void {
    this.#choose((this.#chosen + by + this.#words.length) % this.#words.length);
  }

  #choose(index: number): void {
    this.#chosen = index;
    const options = [...this.#list.children];
    for (const option of options) option.ariaSelected = String(option === options[index]);
    options[index].setAttribute("aria-description", this.#words[index].help);
    this.#input.setAttribute("aria-activedescendant", options[index].id);
    this.#help.replaceChildren(...present(prose(this.#words[index].help)));
    options[index].scrollIntoView({ block: "nearest" });
    this.element.scrollIntoView({ block: "nearest" });
  }
}
