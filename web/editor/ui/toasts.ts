import { find } from "../../pages/page.ts";
import { h, iconButton } from "./dom.ts";
import { X } from "./glyphs.ts";

const SHOWN_MILLISECONDS = 5000;

function show(text: string, role: string): HTMLElement {
  const list = find("#toasts");
  for (const old of [...list.children]) if (old.textContent === text) old.remove();
  const toast: HTMLElement = h(
    "div",
    { class: "toast", role },
    h("span", {}, text),
    iconButton(X, "Dismiss", () => toast.remove()),
  );
  list.append(toast);
  return toast;
}

/** Goes away by itself. */
export function tell(text: string): void {
  const toast = show(text, "status");
  setTimeout(() => toast.remove(), SHOWN_MILLISECONDS);
}

/** Something was not done. It stays until it is dismissed. */
export function report(text: string): void {
  show(text, "alert");
}
