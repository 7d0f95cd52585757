import { h } from "../ui/dom.ts";
import { keyEditor } from "./keys.ts";
import { alphaOf, type Binding, type Control, colorBox, withAlpha } from "./widgets.ts";

function mix(from: string, to: string, share: number): string {
  const byte = (color: string, at: number) => Number.parseInt(color.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round(byte(from, at) + (byte(to, at) - byte(from, at)) * share));
  const alpha = alphaOf(from) + (alphaOf(to) - alphaOf(from)) * share;
  return withAlpha(`#${mixed.map((each) => each.toString(16).padStart(2, "0")).join("")}`, alpha);
}

/** A key's height on the board is its alpha. */
export function gradientEditor(binding: Binding): Control {
  const board = h("div", { class: "board gradient" });
  return keyEditor<string>(binding, board, {
    mix,
    heightOf: alphaOf,
    atHeight: withAlpha,
    valueBox: colorBox,
    dress: (handle, color) => handle.style.setProperty("--fill", withAlpha(color, 1)),
    draw(keys, span) {
      const stops = [keys[0], ...keys].map(([time, color]) => `${color} ${(100 * time) / span}%`);
      board.style.setProperty("--stops", stops.join());
    },
  });
}
