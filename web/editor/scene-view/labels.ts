/** Marks and names that stand at places in the scene. They are elements, so that text stays sharp. */
import type { Vector3 } from "three";
import { find, setText } from "../../pages/page.ts";
import { h } from "../ui/dom.ts";
import type { Picker } from "./picking.ts";

export interface Label {
  position: Vector3;
  kind: string;
  text?: string;
  color?: string;
}

export function showLabels(labels: Label[], picker: Picker): void {
  const layer = find("#labels");
  const size = picker.size;
  while (layer.children.length > labels.length) layer.lastElementChild?.remove();
  for (const [index, { position, kind, text = "", color = "" }] of labels.entries()) {
    const element = (layer.children[index] ?? layer.appendChild(h("div", {}, h("span")))) as HTMLElement;
    const point = picker.project(position, size);
    element.hidden = !point;
    element.className = kind;
    element.style.setProperty("--color", color);
    element.style.translate = point ? `${point.x.toFixed(1)}px ${point.y.toFixed(1)}px` : "";
    setText(element.firstElementChild as HTMLElement, text);
  }
}
