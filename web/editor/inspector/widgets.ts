/** Single inputs, from lil-gui. What is typed counts only once it is entered, and is never quietly clamped. */
import GUI, { type Controller } from "lil-gui";
import type { Json, Path } from "../model/json.ts";
import type { Field } from "../model/schema.ts";
import { clamp, drag, h } from "../ui/dom.ts";

export interface Control {
  element: HTMLElement;
  refresh(): void;
}

/** What a control shows and changes. */
export interface Binding {
  field: Field;
  /** Names it for a screen reader, and in the undo list. */
  label: string;
  read(): Json | undefined;
  /** `part` leads to one number inside the value. */
  write(value: Json | undefined, part?: Path): void;
  /** Says why what was typed is no value at all. */
  complain(detail: string): void;
  /** Takes text that starts with "=", where a formula may stand. */
  startFormula?(text: string, part?: Path): void;
  /** The names of the params that may fill it. */
  params?: string[];
}

export function group(className: string, ...controls: Control[]): Control {
  const refresh = () => {
    for (const control of controls) control.refresh();
  };
  return { element: h("div", { class: className }, ...controls.map(({ element }) => element)), refresh };
}

/** Controllers need a panel to be made in. They leave it at once, and it forgets them. */
const nursery = new GUI({ autoPlace: false, injectStyles: false });

function controlOf(controller: Controller, { label, field }: Binding): Control {
  const element = controller.name(label).domElement;
  controller.destroy();
  for (const input of element.querySelectorAll("input, select")) {
    input.setAttribute("aria-label", label);
    input.removeAttribute("aria-labelledby");
    if (field.help) input.setAttribute("aria-description", field.help);
  }
  // The wheel scrolls the panel, and never changes a value.
  element.addEventListener("wheel", (event) => event.stopPropagation(), { capture: true, passive: true });
  return { element, refresh: () => controller.updateDisplay() };
}

function accessor<Value>(get: () => Value, set: (value: Value) => void): { value: Value } {
  return Object.defineProperty({}, "value", { get, set }) as { value: Value };
}

/** While an input has `data-typing`, its form is not rebuilt. Escape takes back what was typed. */
function whenEntered({ element }: Control, { startFormula }: Binding, take: (text: string) => void): HTMLInputElement {
  const input = [...element.querySelectorAll("input")].at(-1) as HTMLInputElement;
  let before = "";
  const endTyping = () => input.hasAttribute("data-typing") && !input.toggleAttribute("data-typing");
  const onInput = (event: Event) => {
    if (event.target !== input) return;
    event.stopPropagation();
    const isFormula = startFormula && input.value.startsWith("=");
    input.toggleAttribute("data-typing", !isFormula);
    if (isFormula) startFormula(input.value);
  };
  input.addEventListener("beforeinput", () => {
    if (!input.hasAttribute("data-typing")) before = input.value;
  });
  element.addEventListener("input", onInput, true);
  input.addEventListener("change", () => endTyping() && take(input.value));
  input.addEventListener("blur", endTyping);
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && endTyping()) input.value = before;
  });
  return input;
}

const hasSlider = ({ min, max, unit }: Field) => max - min <= 2 || (unit === "°" && max - min <= 360);

/** About a hundredth of the value, so that a drag suits a size of 0.02 as well as a rate of 5,000. */
function stepFor(field: Field, value: number): number {
  if (field.unit.startsWith("°")) return 1;
  if (hasSlider(field)) return field.whole ? 1 : 0.01;
  const least = field.whole ? 100 : field.min < 0 || value === 0 ? 1 : 0.1;
  return 10 ** (Math.round(Math.log10(Math.max(Math.abs(value), least))) - 2);
}

/** Makes `handle` change a number when it is dragged sideways. Shift is coarser, and Alt finer. */
export function scrubs(handle: HTMLElement, { field, read, write }: Binding): void {
  handle.classList.add("scrubs");
  handle.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || handle.closest(":disabled") || read() === undefined) return;
    press.preventDefault();
    let [exact, x] = [Number(read()), press.clientX];
    drag(press, (event) => {
      const step = stepFor(field, exact) * (event.shiftKey ? 10 : event.altKey && !field.whole ? 0.1 : 1);
      exact = clamp(exact + (event.clientX - x) * step, field.min, field.max);
      x = event.clientX;
      const value = clamp(Number((Math.round(exact / step) * step).toPrecision(12)), field.min, field.max);
      if (value !== read()) write(value);
    });
  });
}

export function numberBox(binding: Binding, prefix?: string): Control {
  const { field, read, write } = binding;
  const get = () => Number(Number(read() ?? 0).toPrecision(field.whole ? 12 : 7));
  const value = accessor(get, (next) => write(clamp(next, field.min, field.max)));
  const slides = hasSlider(field) && prefix === undefined;
  const controller = slides ? nursery.add(value, "value", field.min, field.max) : nursery.add(value, "value");
  controller.step(stepFor(field, get()));
  const control = controlOf(controller, binding);
  const input = whenEntered(control, binding, (text) => {
    const typed = Number(text.trim().replace("−", "-") || Number.NaN);
    if (Number.isFinite(typed)) write(typed);
    else binding.complain(`“${text}” is not a number`);
  });
  input.addEventListener("focus", () => {
    controller.step(stepFor(field, get()));
    input.select();
  });
  if (prefix) {
    const handle = h("span", { class: "prefix", "aria-hidden": true }, prefix);
    scrubs(handle, binding);
    control.element.prepend(handle);
  }
  return control;
}

export function withUnit(control: Control, unit: string): Control {
  if (unit) control.element.append(h("span", { class: "unit" }, unit));
  return control;
}

export function checkBox(binding: Binding): Control {
  return controlOf(
    nursery.add(
      accessor(() => binding.read() === true, binding.write),
      "value",
    ),
    binding,
  );
}

/** `choices` are values by their labels; "" stands for unset. */
export function choiceBox(binding: Binding, choices: [label: string, value: string][]): Control {
  const value = accessor(
    () => String(binding.read() ?? ""),
    (next) => binding.write(next || undefined),
  );
  return controlOf(nursery.add(value, "value", Object.fromEntries(choices)), binding);
}

export function textBox(binding: Binding): Control {
  const control = controlOf(
    nursery.add(
      accessor(
        () => String(binding.read() ?? ""),
        () => {},
      ),
      "value",
    ),
    binding,
  );
  const input = whenEntered(control, binding, (text) => binding.write(text || undefined));
  return { element: control.element, refresh: () => document.activeElement === input || control.refresh() };
}

export function alphaOf(color: Json | undefined): number {
  return Number.parseInt(String(color).slice(7, 9) || "ff", 16) / 255;
}

export function withAlpha(color: Json | undefined, alpha: number): string {
  const byte = Math.round(clamp(alpha, 0, 1) * 255);
  return String(color).slice(0, 7) + (byte === 255 ? "" : byte.toString(16).padStart(2, "0"));
}

export function colorBox(binding: Binding): Control {
  const { read, write, label } = binding;
  const value = accessor(
    () => String(read() ?? "#ffffff").slice(0, 7),
    (next) => write(withAlpha(next, alphaOf(read()))),
  );
  const swatch = controlOf(nursery.addColor(value, "value"), binding);
  const picker = swatch.element.querySelector("input") as HTMLInputElement;
  picker.setAttribute("aria-label", `${label} picker`);
  picker.tabIndex = 0;
  const digits = whenEntered(swatch, binding, (text) => {
    const typed = text
      .trim()
      .toLowerCase()
      .replace(/^#/, "")
      .replace(/^(.)(.)(.)$/, "$1$1$2$2$3$3");
    if (/^[0-9a-f]{8}$/.test(typed)) write(`#${typed}`);
    else if (/^[0-9a-f]{6}$/.test(typed)) value.value = `#${typed}`;
    else binding.complain(`“${text}” is not a colour, such as ff8020`);
  });
  digits.removeAttribute("maxlength");
  digits.addEventListener("keydown", ({ key }) => key === "Enter" && digits.blur());
  digits.addEventListener("focus", () => digits.select());
  const alpha: Binding = {
    ...binding,
    field: { ...binding.field, min: 0, max: 1 },
    label: `${label} alpha`,
    read: () => Number(alphaOf(read()).toFixed(2)),
    write: (next) => write(withAlpha(read(), Number(next))),
  };
  return group("parts color", swatch, numberBox(alpha, "A"));
}

/** The binding of one number inside a value. */
export function partOf(binding: Binding, key: string, label: string, read: () => Json): Binding {
  const { write, startFormula } = binding;
  return {
    ...binding,
    label: `${binding.label} ${label}`,
    read,
    write: (value) => write(value, [key]),
    startFormula: startFormula && ((text) => startFormula(text, [key])),
  };
}

export function vectorBox(binding: Binding): Control {
  const axis = (name: string, index: number) =>
    numberBox(
      partOf(binding, String(index), name, () => (binding.read() as number[] | undefined)?.[index] ?? 0),
      name,
    );
  return group("parts vector", ...["X", "Y", "Z"].map(axis));
}
