/** A system's `attributes`, or an operator's `set`: formulas by the names of attributes. */
import { getIn, keysOf, type Path, pointerOf } from "../model/json.ts";
import { labelOf } from "../model/outline.ts";
import { askForName, askToRename, deleteEntry } from "../session/params.ts";
import { type Child, h, iconButton } from "../ui/dom.ts";
import { Pencil, Plus } from "../ui/glyphs.ts";
import { openMenu } from "../ui/menu.ts";
import { tell } from "../ui/toasts.ts";
import type { Rows } from "./rows.ts";

export function attributeList(rows: Rows, path: Path, matches: (name: string) => boolean): Child {
  const { editor } = rows;
  const key = path.at(-1) as string;
  const isSet = key === "set";
  const names = rows.shape(() => keysOf(getIn(editor.document, path)));
  const shown = names.filter(matches);
  // Influences and the scene's own operators belong to no system.
  if (path[2] !== "systems" || (shown.length === 0 && !matches(""))) return false;

  const add = async (name: string, formula: string) => {
    if (await editor.edit("Add attribute", [{ path: [...path, name], value: formula }]))
      rows.focusFormula([...path, name], true);
  };
  const onAdd = (event: Event) => {
    if (!isSet) return askForName(editor, "Add an attribute", "Add", path, "kind", (name) => add(name, "=random()"));
    const unset = keysOf(getIn(editor.document, [...path.slice(0, 4), "attributes"])).filter(
      (name) => !names.includes(name),
    );
    if (unset.length === 0) tell("It sets attributes. Add one to the system first.");
    openMenu(
      event,
      unset.map((name) => ({ label: name, run: () => add(name, `=${name}`) })),
    );
  };
  const rowOf = (name: string) =>
    rows.row([...path, name], isSet ? `Set ${name}` : `Attribute ${name}`, name, () => [
      !isSet && { label: "Rename…", icon: Pencil, run: () => askToRename(editor, [...path, name]) },
      deleteEntry(editor, [...path, name]),
    ]);
  const adder = iconButton(Plus, isSet ? "Set an attribute" : "Add attribute", onAdd, {
    "data-needs": "edit",
    "data-key": pointerOf(path),
  });
  const head = h(
    "div",
    { class: "caption", "data-help": rows.slot(path)?.field.help },
    h("span", {}, labelOf(key)),
    adder,
  );
  return h("div", { class: "collection attributes" }, head, ...shown.map(rowOf));
}
