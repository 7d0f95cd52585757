/** The sections and collections of one record, from its schema. */

import { type Change, entriesOf, getIn, type Json, keysOf, type Path, pointerOf } from "../model/json.ts";
import { collectionOf, holdsValues, labelOf, nounOf, pathsIn, titleOf } from "../model/outline.ts";
import type { Field } from "../model/schema.ts";
import { starterOf } from "../session/commands.ts";
import type { Editor } from "../session/editor.ts";
import { addEntries, thingEntries } from "../session/menus.ts";
import { type Child, h, icon, iconButton, present } from "../ui/dom.ts";
import { EllipsisVertical, Plus, SquareArrowOutUpRight } from "../ui/glyphs.ts";
import { iconOf } from "../ui/icons.ts";
import { openMenu } from "../ui/menu.ts";
import { attributeList } from "./attributes.ts";
import { paramList } from "./params.ts";
import { type Memory, Rows } from "./rows.ts";
import { choiceBox } from "./widgets.ts";

/** A `ttl` deletes the scene, which is no thing to set by a slip of the mouse. */
const NOT_SHOWN = ["/ttl", "/version"];

export class Form {
  readonly children: Child[];
  readonly rows: Rows;
  readonly #editor: Editor;
  readonly #memory: Memory;
  readonly #filter: string;

  constructor(editor: Editor, memory: Memory, path: Path, filter: string) {
    this.#editor = editor;
    this.#memory = memory;
    this.#filter = filter.trim().toLowerCase().replaceAll(" ", "_");
    this.rows = new Rows(editor, memory);
    this.children = path.length === 1 ? [this.#collection(path)] : [this.#params(path), ...this.#members(path, "")];
  }

  #slot(path: Path) {
    return this.#editor.schema.at(this.#editor.document, path);
  }

  #matches(path: Path): boolean {
    return path.some((key) => key.toLowerCase().includes(this.#filter));
  }

  /** The parts of an effect show its params too, since their formulas read them. */
  #params(path: Path): Child {
    const params = [...path.slice(0, 2), "params"];
    const isOffered =
      path.length <= 2 || this.rows.shape(() => keysOf(getIn(this.#editor.document, params)).length > 0);
    return (
      isOffered &&
      this.#slot(params) !== undefined &&
      paramList(this.rows, params, (name) => this.#matches(["params", name]))
    );
  }

  /** Plain fields come first, then the parts that have fields of their own. */
  #members(path: Path, owner: string, inside: Path = []): Child[] {
    const { schema } = this.#editor;
    const slot = this.#slot(path);
    if (!slot) return [];
    const type = this.rows.shape(() => schema.typeOf(slot.field, this.#slot(path)?.value));
    const members = [...schema.membersOf(slot.field, slot.value)].filter(
      ([key]) => key !== "params" && !NOT_SHOWN.includes(pointerOf([...path, key])),
    );
    const isPart = ([, field]: [string, Field]) =>
      ["record", "map"].includes(field.kind) || (field.kind === "variant" && path.length !== 6);
    const make = ([key, field]: [string, Field]): Child => {
      const [at, label] = [[...path, key], owner ? `${owner} ${key.replaceAll("_", " ")}` : labelOf(key)];
      if (holdsValues(key, field)) return attributeList(this.rows, at, (name) => this.#matches([key, name]));
      if (field.kind === "map") return (path.length > 0 || key === "operators") && this.#collection(at);
      if (field.kind !== "record" && field.kind !== "variant")
        return this.#matches([...inside, key]) && this.rows.row(at, label);
      const isOpen =
        field.kind === "variant" ? this.#slot(at)?.value !== undefined : getIn(this.#editor.document, at) !== undefined;
      return this.#section(at, labelOf(key), isOpen, () => this.#members(at, label, [...inside, key]));
    };
    const typeRow =
      slot.field.types && this.#matches([...inside, "type"]) && this.#typeRow(path, slot.field, owner, type);
    return [typeRow, ...members.filter((each) => !isPart(each)).map(make), ...members.filter(isPart).map(make)];
  }

  #section(path: Path, title: string, startsOpen: boolean, make: () => Child[]): Child {
    const key = pointerOf(path);
    const isThing = this.#slot(path)?.field.isEntry;
    const type = this.rows.shape(() => getIn(this.#slot(path)?.value, ["type"]) as string | undefined);
    const onMenu = (event: Event) =>
      openMenu(event, isThing ? thingEntries(this.#editor, path) : this.rows.entriesFor(path));
    const label = [isThing && icon(iconOf(path)), h("span", {}, title), type && type !== title && h("small", {}, type)];
    const isOpen = this.#filter !== "" || (this.#memory.opened.get(key) ?? startsOpen);
    const [toggle, body] = this.rows.folding(key, isOpen, label, make);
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
    const titles = this.rows.shape(() =>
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
      return [
        {
          path,
          value: {
            ...Object.fromEntries(kept),
            ...starterOf(field.isEntry ? collectionOf(path) : (path.at(-1) as string), String(next)),
          },
        },
      ];
    };
    const help = schema.helpOf(field, { type: type ?? "" }) || field.help;
    const binding = this.rows.binding(path, { ...field, help }, owner ? `${owner} type` : "Type", retyped);
    const choices = [...(field.types?.keys() ?? [])].map((each): [string, string] => [each.replaceAll("_", " "), each]);
    if (field.default === undefined && !field.isEntry) choices.unshift(["none", ""]);
    return this.rows.layOut(
      path,
      binding,
      "Type",
      choiceBox({ ...binding, read: () => schema.typeOf(field, binding.read()) }, choices),
    );
  }
}
