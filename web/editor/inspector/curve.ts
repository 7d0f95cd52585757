import { rounded } from "../model/poses.ts";
import { clamp, h, svg } from "../ui/dom.ts";
import { keyEditor } from "./keys.ts";
import { type Binding, type Control, numberBox } from "./widgets.ts";

export function curveEditor(binding: Binding): Control {
  const { min, max } = binding.field;
  const [line, area] = [svg("path", { class: "line" }), svg("path", { class: "area" })];
  const [topLabel, spanLabel] = [h("small", { class: "top" }), h("small", { class: "span" })];
  const graph = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true }, area, line);
  let [low, high] = [0, 1];
  const heightOf = (value: number) => clamp((value - low) / (high - low), 0, 1);

  return keyEditor<number>(binding, h("div", { class: "board curve" }, graph, topLabel, spanLabel), {
    mix: (from, to, share) => rounded(from + (to - from) * share),
    heightOf,
    atHeight: (_, height) => clamp(rounded(low + height * (high - low), high > 100 ? 0 : 2), min, max),
    valueBox: (key) => numberBox(key, "="),
    draw(keys, span, isHeld) {
      const values = keys.map(([, value]) => value);
      const roomy = (value: number) => Math.sign(value) * 2 ** Math.ceil(Math.log2(Math.abs(value) * 1.2));
      if (!isHeld)
        [low, high] = [Math.max(min, roomy(Math.min(0, ...values))), Math.min(max, roomy(Math.max(0.5, ...values)))];
      const ends = [[0, values[0]], ...keys, [span, values[values.length - 1]]];
      const points = ends.map(([time, value]) => `${time / span},${1 - heightOf(value)}`).join(" ");
      line.setAttribute("d", `M${points}`);
      area.setAttribute("d", `M${points} V1 H0 Z`);
      topLabel.textContent = String(high);
      spanLabel.textContent = binding.field.lastTime === 1 ? "" : `${span} s`;
    },
  });
}
