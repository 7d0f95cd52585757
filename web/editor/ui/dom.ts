/** Elements, made without markup, so that nobody's text is ever read as HTML. */
import type { Glyph } from "./glyphs.ts";

export type Child = Node | string | false | null | undefined;
/** An attribute; a listener, for a name that starts with "on"; or a CSS variable, for one that starts with "--". */
// biome-ignore lint/suspicious/noExplicitAny: each listener names its own kind of event
export type Attributes = Record<string, string | number | boolean | undefined | ((event: any) => unknown)>;

function fill<Made extends HTMLElement | SVGElement>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === undefined) continue;
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

export function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child) as (Node | string)[];
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The server's help has code between backticks. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

export function icon(shape: Glyph): SVGElement {
  return svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#icon-${shape}` }));
}

export function button(
  label: string,
  onclick: (event: MouseEvent) => unknown,
  attributes: Attributes = {},
  shape?: Glyph,
) {
  return h("button", { type: "button", onclick, ...attributes }, shape && icon(shape), h("span", {}, label));
}

/** `keys` is its shortcut, for the tooltip. */
export function iconButton(
  shape: Glyph,
  label: string,
  onclick: (event: MouseEvent) => unknown,
  { keys, ...attributes }: Attributes = {},
) {
  const title = keys ? `${label} (${keys})` : label;
  return h(
    "button",
    { type: "button", class: "plain", "aria-label": label, title, onclick, ...attributes },
    icon(shape),
  );
}

/** Follows a press until it ends, wherever the pointer goes. */
export function drag(
  press: PointerEvent,
  move: (event: PointerEvent) => void,
  end?: (event: PointerEvent) => void,
): void {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const finish = (event: PointerEvent) => {
    if (event.pointerId !== press.pointerId) return;
    listening.abort();
    end?.(event);
  };
  addEventListener("pointermove", (event) => event.pointerId === press.pointerId && move(event), options);
  addEventListener("pointerup", finish, options);
  addEventListener("pointercancel", finish, options);
}

export function whenReleased(press: PointerEvent, then: () => void): void {
  drag(press, () => {}, then);
}

/** Whether a press has become a drag. */
export function hasMoved(press: PointerEvent, event: PointerEvent): boolean {
  return Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 4;
}

/** Rebuilds `element`, and gives the focus back to whatever now has the `data-key` that had it. */
export function rebuild(element: Element, ...children: Child[]): void {
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  element.replaceChildren(...present(children));
  if (key) element.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Gives a function that calls `render` only when its argument, as JSON, is not what it was. */
export function whenChanged<State>(render: (state: State) => void): (state: State) => void {
  let last: string | undefined;
  return (state) => {
    const text = JSON.stringify([state]);
    if (text === last) return;
    last = text;
    render(state);
  };
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** Whether a key belongs to the element that has the focus, and is no shortcut. */
export function isTyping({ target }: Event): boolean {
  // A dialog keeps the keys even when the control that had the focus has gone.
  if (document.querySelector("dialog[open]")) return true;
  return (
    target instanceof Element &&
    target.closest("input:not([type=range], [type=checkbox], [type=color]), textarea, select, .menu") !== null
  );
}
