/** What the curve and gradient editors share: keys that are added, dragged, nudged and removed on a board. */

import type { Json } from "../model/json.ts";
import { rounded } from "../model/poses.ts";
import { isFormula } from "../model/schema.ts";
import { clamp, drag, h, hasMoved, iconButton } from "../ui/dom.ts";
import { Minus, Plus } from "../ui/glyphs.ts";
import { type Binding, type Control, group, numberBox } from "./widgets.ts";

export type Key<Value> = [time: number, value: Value];

export interface KeyStyle<Value> {
  /** The value `share` of the way from one to the other. */
  mix(from: Value, to: Value, share: number): Value;
  /** A key's value once it is at `height` on the board, from 0 to 1; and the reverse. */
  atHeight(value: Value, height: number): Value;
  heightOf(value: Value): number;
  /** `span` is the time across the board. Its scales must stay as they are while `isHeld`. */
  draw(keys: Key<Value>[], span: number, isHeld: boolean): void;
  dress?(handle: HTMLElement, value: Value): void;
  valueBox(binding: Binding): Control;
}

export function keyEditor<Value extends Json>(binding: Binding, board: HTMLElement, style: KeyStyle<Value>): Control {
  const lastTime = binding.field.lastTime ?? 1;
  const handles: HTMLElement[] = [];
  let chosen = 0;
  let span = 1;
  let isHeld = false;

  const keys = (): Key<Value>[] => {
    const value = binding.read();
    return (Array.isArray(value) ? value : [[0, value]]) as Key<Value>[];
  };
  const chosenKey = () => keys()[Math.min(chosen, keys().length - 1)];
  const write = (next: Key<Value>[]) => binding.write(next.length === 1 && next[0][0] === 0 ? next[0][1] : next);

  const change = (time: number, value: Value) => {
    const all = keys();
    chosen = Math.min(chosen, all.length - 1);
    const between = clamp(rounded(time), all[chosen - 1]?.[0] ?? 0, all[chosen + 1]?.[0] ?? lastTime);
    write(all.with(chosen, [between, value]));
  };

  const insert = (time: number) => {
    const all = keys();
    chosen = all.filter(([at]) => at <= time).length;
    const [before, after] = [all[chosen - 1] ?? all[0], all[chosen] ?? all[chosen - 1]];
    const value = style.mix(before[1], after[1], clamp((time - before[0]) / (after[0] - before[0] || 1), 0, 1));
    write(all.toSpliced(chosen, 0, [rounded(time), value]));
  };

  const insertAfterChosen = () => {
    const [time] = chosenKey();
    const next = keys()[chosen + 1]?.[0];
    if (next === undefined && time < span) insert(span);
    else insert((time + (next ?? keys()[chosen - 1]?.[0] ?? 0)) / 2);
  };

  const removeChosen = () => {
    if (keys().length > 1) write(keys().toSpliced(chosen, 1));
    chosen = Math.max(0, chosen - 1);
    handles[chosen].focus();
  };

  board.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || board.closest(":disabled")) return;
    press.preventDefault();
    const box = board.getBoundingClientRect();
    const timeAt = (event: PointerEvent) => clamp((event.clientX - box.left) / box.width, 0, 1) * span;
    const follow = (event: PointerEvent) =>
      change(timeAt(event), style.atHeight(chosenKey()[1], (box.bottom - event.clientY) / box.height));
    const hit = handles.indexOf(press.target as HTMLElement);
    isHeld = true;
    if (hit >= 0) chosen = hit;
    else {
      insert(timeAt(press));
      follow(press);
    }
    refresh();
    handles[chosen].focus({ preventScroll: true });
    let isDragging = false;
    const move = (event: PointerEvent) => {
      isDragging ||= hasMoved(press, event);
      if (isDragging) follow(event);
    };
    drag(press, move, () => {
      isHeld = false;
      refresh();
    });
  });

  const onkeydown = (event: KeyboardEvent) => {
    const [time, value] = chosenKey();
    const step = event.shiftKey ? 0.1 : 0.02;
    const [right, up] =
      { ArrowLeft: [-step, 0], ArrowRight: [step, 0], ArrowUp: [0, step], ArrowDown: [0, -step] }[event.key] ?? [];
    if (right !== undefined)
      change(time + right * span, up ? style.atHeight(value, style.heightOf(value) + up) : value);
    else if (event.key === "Delete" || event.key === "Backspace") removeChosen();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const timeField = { ...binding.field, min: 0, max: lastTime, unit: "" };
  const details = group(
    "parts key",
    numberBox(
      {
        ...binding,
        field: timeField,
        label: `${binding.label} key time`,
        read: () => chosenKey()[0],
        write: (time) => change(Number(time), chosenKey()[1]),
      },
      "t",
    ),
    style.valueBox({
      ...binding,
      label: `${binding.label} key`,
      read: () => chosenKey()[1],
      write: (value) => change(chosenKey()[0], value as Value),
    }),
  );
  details.element.append(
    iconButton(Plus, `Add a key to ${binding.label}`, insertAfterChosen, { "data-needs": "edit" }),
    iconButton(Minus, `Remove the key from ${binding.label}`, removeChosen, { "data-needs": "edit" }),
  );

  function refresh(): void {
    if (binding.read() === undefined || isFormula(binding.read())) return;
    const all = keys();
    chosen = Math.min(chosen, all.length - 1);
    if (!isHeld) span = Math.min(lastTime, Math.max(5, Math.ceil((all.at(-1)?.[0] ?? 0) * 1.2)));
    style.draw(all, span, isHeld);
    for (const spare of handles.splice(all.length)) spare.remove();
    for (const [index, [time, value]] of all.entries()) {
      const onfocus = () => {
        chosen = index;
        refresh();
      };
      handles[index] ??= board.appendChild(h("button", { type: "button", class: "handle", onkeydown, onfocus }));
      handles[index].setAttribute("aria-label", `${binding.label}: ${value} at ${time}`);
      handles[index].classList.toggle("chosen", index === chosen);
      handles[index].style.setProperty("--x", String(time / span));
      handles[index].style.setProperty("--y", String(style.heightOf(value)));
      style.dress?.(handles[index], value);
    }
    details.refresh();
  }

  board.title = "Click to add a key, and drag to move it.";
  return { element: h("div", { class: "keys" }, board, details.element), refresh };
}
