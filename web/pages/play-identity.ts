/** A player's colour and name: by chance at first, then as chosen, and the same for as long as the tab is open. */
import { find, setText, withStorage } from "./page.ts";

const KEY = "mote player";
const LONGEST_TITLE = 32;
/** What the server refuses in a title. A name pasted from a list of contacts often has some, unseen. */
const CONTROLS = /[\p{Cc}\u2028-\u202e\u2066-\u206f\ufff9-\ufffb]/gu;
const HUES = "Red Orange Yellow Lime Green Mint Cyan Azure Blue Violet Magenta Rose".split(" ");
const SATURATION = 0.8;

/** The colour at full brightness. */
function tintOf(hue: number): string {
  const channel = (start: number) => {
    const sixths = (start + hue / 60) % 6;
    return Math.round(255 * (1 - SATURATION * Math.max(0, Math.min(sixths, 4 - sixths, 1))));
  };
  return `#${[5, 3, 1].map((start) => channel(start).toString(16).padStart(2, "0")).join("")}`;
}

/** Runs the dialog "#identity". Gives a function that tells the player's fields; `changed` says that they differ. */
export function offerIdentity(changed: () => void): () => { title: string; tint: string } {
  const dialog = find<HTMLDialogElement>("#identity");
  const [name, hue] = ["#name", "#hue"].map((id) => find<HTMLInputElement>(id));
  const kept = new URLSearchParams(withStorage((storage) => storage.getItem(KEY)));
  name.value = kept.get("name") ?? "";
  hue.value = kept.get("hue") ?? String(Math.floor(Math.random() * 360));

  const colorName = () => HUES[Math.round(hue.valueAsNumber / 30) % HUES.length];
  const fields = () => ({
    title: [...name.value.replace(CONTROLS, "").trim()].slice(0, LONGEST_TITLE).join("") || colorName(),
    tint: tintOf(hue.valueAsNumber),
  });
  const show = () => {
    name.placeholder = colorName();
    setText(find("#me span"), fields().title);
    document.body.style.setProperty("--tint", fields().tint);
    withStorage((storage) => void storage.setItem(KEY, `${new URLSearchParams({ name: name.value, hue: hue.value })}`));
  };

  let before = "";
  find("#me").addEventListener("click", () => {
    before = JSON.stringify(fields());
    dialog.showModal();
  });
  dialog.addEventListener("input", show);
  dialog.addEventListener("close", () => JSON.stringify(fields()) === before || changed());
  show();
  return fields;
}
