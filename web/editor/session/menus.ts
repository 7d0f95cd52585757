/** What can be done with a thing, the same in the tree, the inspector and the flow view. */

import { getIn, type Path, samePath } from "../model/json.ts";
import { collectionOf, effectOf, labelOf, nounOf, pathsIn, titleOf } from "../model/outline.ts";
import { addressOf } from "../model/store.ts";
import { curlItem } from "../ui/copy.ts";
import { ask, openDialog } from "../ui/dialog.ts";
import { button, h } from "../ui/dom.ts";
import { Bookmark, CircleDashed, Copy, Download, Eye, FolderInput, Pencil, Trash2 } from "../ui/glyphs.ts";
import { iconOf } from "../ui/icons.ts";
import type { MenuEntry, MenuItem } from "../ui/menu.ts";
import { tell } from "../ui/toasts.ts";
import { add, canMove, canRing, duplicate, move, remove, rename, ring, saveAsPreset, starterOf } from "./commands.ts";
import type { Editor } from "./editor.ts";
import { saveFile } from "./files.ts";

/** One entry for each type that the collection's things come in. */
export function addEntries(editor: Editor, collection: Path, selects = true, then?: (path: Path) => void): MenuItem[] {
  const item = editor.schema.at(editor.document, collection)?.field.item;
  const make = (type?: string) => {
    const path = add(editor, collection, type, type ? starterOf(collectionOf(collection), type) : {}, selects);
    then?.(path);
  };
  if (!item?.types)
    return [{ label: `Add ${nounOf(collectionOf(collection))}`, icon: iconOf(collection), run: () => make() }];
  return [...item.types.keys()].map((type) => ({
    label: labelOf(type),
    note: editor.schema.helpOf(item, { type }),
    run: () => make(type),
  }));
}

export function askForTitle(editor: Editor, path: Path): void {
  const fields = { Title: { value: titleOf(editor.document, path), required: false } };
  ask("Rename", "Rename", fields, ([title]) => rename(editor, path, title));
}

function askForRing(editor: Editor, path: Path): void {
  const fields = {
    "How many in all": { type: "number", min: 2, max: 64, value: 8 },
    "Radius in metres": { type: "number", min: 0, max: 10000, step: "any", value: 1 },
  };
  ask("Duplicate in a ring", "Make the ring", fields, ([count, radius]) =>
    ring(editor, path, Number(count), Number(radius)),
  );
}

function askForPresetName(editor: Editor, effect: Path): void {
  ask("Save as a preset of this scene", "Save", { Name: { value: `my-${effect[1]}` } }, async ([typed]) => {
    const name = await saveAsPreset(editor, effect, typed.trim() || effect[1]);
    if (name) tell(`Saved. It is in the palette, and scripts can ask for “${name}”.`);
  });
}

function targetsOf(editor: Editor, path: Path): Path[] {
  const effects = pathsIn(editor.document, ["effects"]);
  const systems = effects.flatMap((effect) => pathsIn(editor.document, [...effect, "systems"]));
  return [[], ...effects, ...systems].filter((target) => canMove(editor, path, target));
}

/** The same as dragging in the tree, for the keyboard and for touch. */
function askForPlace(editor: Editor, path: Path): void {
  const choices = targetsOf(editor, path).map((target) => {
    const titles = [target.slice(0, 2), ...(target.length > 2 ? [target] : [])].map((each) =>
      titleOf(editor.document, each),
    );
    const go = () => {
      dialog.close();
      move(editor, path, target);
    };
    return button(titles.join(" › "), go, {}, iconOf(target));
  });
  const dialog = openDialog("Move to", h("div", { class: "choices" }, ...choices));
}

export function thingEntries(editor: Editor, path: Path, startRenaming = () => askForTitle(editor, path)): MenuEntry[] {
  const { document, selection } = editor;
  const isThing = path.length >= 2;
  const edits = editor.can("edit") && isThing;
  const isEffect = effectOf(path) && path.length === 2;
  const all = selection.some((each) => samePath(each, path)) ? selection : [path];
  const isSolo = editor.solo.some((each) => samePath(each, path));
  return [
    editor.can("edit") && path.length !== 1 && { label: "Rename", icon: Pencil, note: "F2", run: startRenaming },
    edits && { label: "Duplicate", icon: Copy, note: "Ctrl+D", run: () => duplicate(editor, all) },
    edits &&
      canRing(editor, path) && {
        label: "Duplicate in a ring…",
        icon: CircleDashed,
        run: () => askForRing(editor, path),
      },
    edits &&
      targetsOf(editor, path).length > 0 && {
        label: "Move to…",
        icon: FolderInput,
        run: () => askForPlace(editor, path),
      },
    effectOf(path) &&
      path.length <= 4 && {
        label: isSolo ? "End solo" : "Solo",
        icon: Eye,
        note: "O",
        run: () => editor.toggleSolo(path),
      },
    edits && isEffect && { label: "Save as preset…", icon: Bookmark, run: () => askForPresetName(editor, path) },
    (isEffect || (isThing && path.length === 2 && path[0] === "presets")) && {
      label: "Save effect file",
      icon: Download,
      run: () => saveFile(editor, path),
    },
    curlItem(editor.scene, () => ["PUT", addressOf(path), getIn(document, path) ?? {}]),
    edits && { label: "Delete", icon: Trash2, note: "Del", run: () => remove(editor, all) },
  ];
}
