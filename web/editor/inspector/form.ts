/** The controls of one record, from its schema. Values are refreshed in place; `isStale` asks for a new form. */

import { setText } from "../../pages/page.ts";
import { type Change, entriesOf, getIn, type Json, keysOf, type Path, pointerOf } from "../model/json.ts";
import { collectionOf, labelOf, lineageOf, nounOf, pathsIn, titleOf } from "../model/outline.ts";
import type { Field } from "../model/schema.ts";
import { addressOf, type Problem } from "../model/store.ts";
import { companionsOf } from "../session/commands.ts";
import type { Editor } from "../session/editor.ts";
import { addEntries, thingEntries } from "../session/menus.ts";
import { copy, curlItem } from "../ui/copy.ts";
import { button, type Child, h, icon, iconButton, present } from "../ui/dom.ts";
import { EllipsisVertical, Link, Plus, RotateCcw, SquareArrowOutUpRight } from "../ui/glyphs.ts";
import { iconOf } from "../ui/icons.ts";
import { openMenu } from "../ui/menu.ts";
import { controlFor, meanOf, starterFor } from "./controls.ts";
import { type Binding, type Control, choiceBox, scrubs } from "./widgets.ts";

/** A `ttl` deletes the scene, which is no thing to set by a slip of the mouse. */
const NOT_SHOWN = ["/ttl", "/version"];
const WIDE_KINDS = ["curve", "gradient", "list"];

/** What outlasts a form: the sections that the user has opened or closed, and the refusals, by pointer. */
export interface Memory {
  opened: Map<string, boolean>;
  problems: Map<string, string>;
}

export class Form {
  readonly children: Child[];
  readonly #editor: Editor;
  readonly #memory: Memory;
  readonly #filter: string;
  readonly #refreshers: (() => void)[] = [];
  readonly #shapes: (() => boolean)[] = [];

  constructor(editor: Editor, memory: Memory, path: Path, filter: string) {
    this.#editor = editor;
    this.#memory = memory;
    this.#filter = filter.trim().toLowerCase().replaceAll(" ", "_");
    this.children = path.length === 1 ? [this.#collection(path)] : this.#members(path, "");
  }

  get isStale(): boolean {
    return this.#shapes.some((hasChanged) => hasChanged());
  }

  refresh(): void {
    for (const refresh of this.#refreshers) refresh();
  }

  #slot(path: Path) {
    return this.#editor.schema.at(this.#editor.document, path);
  }

  /** Reads something that decides which controls there are. */
  #shape<Value>(read: () => Value): Value {
    const text = JSON.stringify(read());
    this.#shapes.push(() => JSON.stringify(read()) !== text);
    return read();
  }

  #matches(path: Path): boolean {
    return path.some((key) => key.toLowerCase().includes(this.#filter));
  }

  /** Plain fields come first, then the parts that have fields of their own. */
  #members(path: Path, owner: string, inside: Path = []): Child[] {
    const { schema } = this.#editor;
    const slot = this.#slot(path);
    if (!slot) return [];
    const type = this.#shape(() => schema.typeOf(slot.field, this.#slot(path)?.value));
    const members = [...schema.membersOf(slot.field, slot.value)].filter(
      ([key]) => !NOT_SHOWN.includes(pointerOf([...path, key])),
    );
    const isPart = ([, field]: [string, Field]) =>
      ["record", "map"].includes(field.kind) || (field.kind === "variant" && path.length !== 6);
    const make = ([key, field]: [string, Field]): Child => {
      const [at, label] = [[...path, key], owner ? `${owner} ${key.replaceAll("_", " ")}` : labelOf(key)];
      if (field.kind === "map") return (path.length > 0 || key === "operators") && this.#collection(at);
      if (field.kind !== "record" && field.kind !== "variant")
        return this.#matches([...inside, key]) && this.#row(at, field, label);
      const isOpen =
        field.kind === "variant" ? this.#slot(at)?.value !== undefined : getIn(this.#editor.document, at) !== undefined;
      return this.#section(at, labelOf(key), isOpen, () => this.#members(at, label, [...inside, key]));
    };
    const typeRow =
      slot.field.types && this.#matches([...inside, "type"]) && this.#typeRow(path, slot.field, owner, type);
    return [typeRow, ...members.filter((each) => !isPart(each)).map(make), ...members.filter(isPart).map(make)];
  }

  /** Its rows are made only once it is open. */
  #section(path: Path, title: string, startsOpen: boolean, make: () => Child[]): Child {
    const { opened } = this.#memory;
    const key = pointerOf(path);
    const isThing = this.#slot(path)?.field.isEntry;
    const type = this.#shape(() => getIn(this.#slot(path)?.value, ["type"]) as string | undefined);
    const onMenu = (event: Event) =>
      openMenu(event, isThing ? thingEntries(this.#editor, path) : this.#fieldEntries(path));
    const body = h("div", { class: "rows" });
    const show = (isOpen: boolean) => {
      toggle.setAttribute("aria-expanded", String(isOpen));
      body.hidden = !isOpen;
      if (isOpen && !body.firstChild) body.append(...present(make()));
    };
    const onclick = () => {
      opened.set(key, Boolean(body.hidden));
      show(Boolean(body.hidden));
      this.refresh();
    };
    // Not a <button>, which a viewer's disabled form would not let them press.
    const onkeydown = (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onclick();
    };
    const toggle = h(
      "div",
      { class: "toggle", role: "button", tabindex: 0, "data-key": key, onclick, onkeydown },
      isThing && icon(iconOf(path)),
      h("span", {}, title),
      type && type !== title && h("small", {}, type),
    );
    show(this.#filter !== "" || (opened.get(key) ?? startsOpen));
    if (this.#filter && !body.querySelector(".row")) return false;
    const more = iconButton(EllipsisVertical, `More for ${title}`, onMenu, { "data-needs": "edit" });
    const head = h("div", { class: "head", oncontextmenu: onMenu, "data-help": this.#helpOf(path) }, toggle, more);
    return h(
      "div",
      { class: isThing ? "section thing" : "section", "data-path": key, "data-kind": isThing && collectionOf(path) },
      head,
      body,
    );
  }

  #helpOf(path: Path): string {
    const slot = this.#slot(path);
    return slot ? slot.field.help || this.#editor.schema.helpOf(slot.field, slot.value) : "";
  }

  /** Effects and systems are too large to show inside something else, so they are links. */
  #collection(path: Path): Child {
    const editor = this.#editor;
    const kind = collectionOf(path);
    const titles = this.#shape(() =>
      pathsIn(editor.document, path).map((each) => [each, titleOf(editor.document, each)] as const),
    );
    const isLarge = path.length === 1 || kind === "systems";
    const things = titles.map(([each, title]) =>
      isLarge
        ? h(
            "a",
            { class: "link", href: "#", "data-kind": kind, onclick: (event: Event) => this.#follow(event, each) },
            icon(iconOf(each)),
            h("span", {}, title),
            icon(SquareArrowOutUpRight),
          )
        : this.#section(each, title, titles.length === 1, () => this.#members(each, "")),
    );
    if (this.#filter && present(things).length === 0) return false;
    const onAdd = (event: Event) => {
      const entries = addEntries(editor, path, isLarge, (made) => this.#memory.opened.set(pointerOf(made), true));
      if (entries.length === 1) entries[0].run();
      else openMenu(event, entries);
    };
    const adder =
      kind !== "presets" &&
      iconButton(Plus, `Add ${nounOf(kind)}`, onAdd, { "data-needs": "edit", "data-key": pointerOf(path) });
    const head = h("div", { class: "caption", "data-help": this.#helpOf(path) }, h("span", {}, labelOf(kind)), adder);
    return h("div", { class: "collection" }, head, ...things);
  }

  #follow(event: Event, path: Path): void {
    event.preventDefault();
    this.#editor.select(path);
  }

  #fieldEntries(path: Path) {
    const editor = this.#editor;
    const value = () => this.#slot(path)?.value;
    const canReset = editor.can("edit") && getIn(editor.document, path) !== undefined;
    const change = { path };
    return [
      canReset && {
        label: "Reset",
        icon: RotateCcw,
        run: () => editor.edit("Reset", [change, ...companionsOf(editor, change)]),
      },
      curlItem(editor.scene, () => [value() === undefined ? "DELETE" : "PUT", addressOf(path), value()]),
      { label: "Copy path", icon: Link, run: () => copy(pointerOf(path), "the path") },
    ];
  }

  /** `changesFor` says what a value means for the document, when that is more than setting it. */
  #binding(path: Path, field: Field, label: string, changesFor?: (value: Json | undefined) => Change[]): Binding {
    const editor = this.#editor;
    const { problems } = this.#memory;
    const key = pointerOf(path);
    const complain = (detail: string) => {
      problems.set(key, detail);
      editor.changed.emit();
    };
    const explain = ({ detail, pointer }: Problem) => {
      complain(!pointer || pointer.startsWith(key) ? detail : `${pointer}: ${detail}`);
      return document.querySelector(`.row[data-path="${CSS.escape(key)}"]`)?.checkVisibility() ?? false;
    };
    const write = (value: Json | undefined, part: Path = []) => {
      const change = { path: [...path, ...part], value };
      problems.delete(key);
      editor.edit(`Change ${label.toLowerCase()}`, changesFor?.(value) ?? [change, ...companionsOf(editor, change)], {
        explain,
        unchecked: field.kind === "json",
      });
    };
    return { field, label, read: () => this.#slot(path)?.value, write, complain };
  }

  #typeRow(path: Path, field: Field, owner: string, type?: string): Child {
    const { schema } = this.#editor;
    // Like the server, it keeps the fields that the new type has too; but only those that still mean the same.
    const retyped = (next: Json | undefined): Change[] => {
      if (next === undefined) return [{ path }];
      const stored = getIn(this.#editor.document, path);
      const [before, after] = [schema.membersOf(field, stored), schema.membersOf(field, { type: next })];
      const meaning = (member?: Field) =>
        member && [member.kind, member.unit, member.min, member.max, member.words].join();
      const kept = entriesOf(stored).filter(
        ([key]) => after.has(key) && meaning(after.get(key)) === meaning(before.get(key)),
      );
      return [{ path, value: { type: next, ...Object.fromEntries(kept) } }];
    };
    const help = schema.helpOf(field, { type: type ?? "" }) || field.help;
    const binding = this.#binding(path, { ...field, help }, owner ? `${owner} type` : "Type", retyped);
    const choices = [...(field.types?.keys() ?? [])].map((each): [string, string] => [each.replaceAll("_", " "), each]);
    if (field.default === undefined && !field.isEntry) choices.unshift(["none", ""]);
    return this.#layOut(
      path,
      binding,
      "Type",
      choiceBox({ ...binding, read: () => schema.typeOf(field, binding.read()) }, choices),
    );
  }

  /** The things that a field of that name may refer to, where the editor knows. */
  #namesFor(path: Path): string[] | undefined {
    const { document } = this.#editor;
    if (path.at(-1) === "into") return keysOf(getIn(document, path.slice(0, 3)));
    if (path.at(-1) === "prop") return keysOf(document.props);
    if (path.at(-1) !== "parent") return undefined;
    return keysOf(document.effects).filter((name) => !lineageOf(document, name).includes(path[1]));
  }

  #row(path: Path, field: Field, label: string): Child {
    const binding = this.#binding(path, field, label);
    const title = labelOf(path.at(-1) as string);
    const starter = starterFor(field);
    const isAbsent = starter !== undefined && this.#shape(() => binding.read() === undefined);
    if (isAbsent) {
      const element = button(
        "Set",
        () => binding.write(starter),
        { class: "slim unset", "aria-label": `Set ${label}` },
        Plus,
      );
      return this.#layOut(path, binding, title, { element, refresh() {} });
    }
    if (field.kind === "vector") this.#shape(() => Array.isArray(binding.read()));
    const names = field.kind === "name" ? this.#shape(() => this.#namesFor(path)) : undefined;
    const control = names
      ? choiceBox(binding, [["none", ""], ...names.map((name): [string, string] => [name, name])])
      : controlFor(binding);
    const row = this.#layOut(path, binding, title, control);
    const name = row.firstElementChild as HTMLElement;
    // With no title, a thing goes by its name.
    if (path.at(-1) === "title")
      row.querySelector("input")?.setAttribute("placeholder", path.at(-2) ?? this.#editor.scene);
    row.classList.toggle("wide", WIDE_KINDS.includes(field.kind));
    if (field.kind === "number" || field.kind === "random")
      scrubs(name, field.kind === "number" ? binding : meanOf(binding));
    else if (field.unit) name.append(h("small", {}, field.unit));
    return row;
  }

  #layOut(path: Path, { field, label }: Binding, title: string, control: Control): HTMLElement {
    const key = pointerOf(path);
    const onMenu = (event: Event) => openMenu(event, this.#fieldEntries(path));
    const problem = h("p", { class: "problem", role: "alert", hidden: true });
    const help = field.help + (field.unit && ` In ${field.unit}.`);
    const row = h(
      "div",
      { class: "row", "data-path": key, "data-help": help, oncontextmenu: onMenu },
      h("span", { class: "name", title: help }, title),
      h("div", { class: "control" }, control.element),
      iconButton(EllipsisVertical, `More for ${label}`, onMenu, { "data-needs": "edit" }),
      problem,
    );
    const inputs = [...row.querySelectorAll("input, select, textarea, button")];
    for (const [index, input] of inputs.entries()) input.setAttribute("data-key", `${key} ${index}`);
    this.#refreshers.push(() => {
      const detail = this.#memory.problems.get(key) ?? "";
      control.refresh();
      setText(problem, detail);
      problem.hidden = !detail;
      row.classList.toggle("refused", Boolean(detail));
      row.classList.toggle("set", getIn(this.#editor.document, path) !== undefined);
    });
    return row;
  }
}
