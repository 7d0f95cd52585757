/** What each system costs the server, and the live values of a chosen particle. */

import { counted, find, setText } from "../../pages/page.ts";
import { TICK_RATE } from "../../picture.ts";
import type { Particle } from "../../protocol/messages.ts";
import { getIn } from "../model/json.ts";
import { titleOf } from "../model/outline.ts";
import type { SceneView } from "../scene-view/scene-view.ts";
import type { Editor } from "../session/editor.ts";
import { button, type Child, h, rebuild } from "../ui/dom.ts";
import { Crosshair } from "../ui/glyphs.ts";

const POLL_MILLISECONDS = 500;

interface SystemFigures {
  effect: string;
  system: string;
  particles: number;
  milliseconds: number;
  bytes: number;
}

interface JoinFigures {
  bytes: number;
  replay: number;
  key_framed: number;
}

interface Figures {
  systems: SystemFigures[];
  dropped: number;
  join?: JoinFigures;
}

export function sizeText(bytes: number): string {
  return bytes < 1e3
    ? `${Math.round(bytes)} B`
    : bytes < 1e6
      ? `${(bytes / 1e3).toFixed(1)} kB`
      : `${(bytes / 1e6).toFixed(1)} MB`;
}

function joinText({ bytes, replay, key_framed }: JoinFigures): string {
  const parts = [
    ...(replay > 0 ? [`replays ${replay.toFixed(1)} s`] : []),
    ...(key_framed > 0 ? [`carries ${counted(key_framed, "particle")}`] : []),
  ];
  return `${sizeText(bytes)} to join${parts.length > 0 ? ` (${parts.join(", ")})` : ""}`;
}

const COLUMNS = [
  ["Particles", "particles", (value: number) => value.toLocaleString("en")],
  ["A tick", "milliseconds", (value: number) => `${value.toFixed(3)} ms`],
  ["Memory", "bytes", sizeText],
] as const;

function valuesOf(particle: Particle): [string, ...Child[]][] {
  const numbers = (...values: number[]) => values.map((value) => value.toFixed(2)).join(", ");
  return [
    ["Age", `${numbers(particle.age)} of ${numbers(particle.life)} s`],
    ["Position", `${numbers(...particle.position)} m`],
    ["Velocity", `${numbers(...particle.velocity)} m/s`],
    ["Size, angle", `${particle.size.toFixed(3)} m, ${Math.round((particle.angle * 180) / Math.PI)}°`],
    ["Colour", h("i", { class: "swatch", "--color": particle.color }), particle.color],
    ["Heat, energy", numbers(particle.heat, particle.energy)],
    ["Mass", `${numbers(particle.mass)} kg`],
  ];
}

export function mountProfiler(editor: Editor, sceneView: SceneView): void {
  const panel = find("#profiler");
  const [rows, totals, caption] = [h("tbody"), h("tfoot"), h("p", { class: "summary" })];
  const heads = ["System", ...COLUMNS.map(([title]) => title)].map((title) => h("th", { scope: "col" }, title));
  const [heading, values] = [h("h3", {}, "Particle"), h("dl")];
  const follow = button(
    "Newest",
    () => sceneView.probe.chooseNewest(),
    {
      class: "slim",
      "aria-label": "Follow the newest",
      title: "Follow the selection’s newest particle. The particle tool picks any other.",
    },
    Crosshair,
  );
  panel.append(
    h(
      "div",
      { class: "scroller", tabindex: 0, role: "group", "aria-label": "Systems" },
      h("table", {}, h("thead", {}, h("tr", {}, ...heads)), rows, totals),
      caption,
    ),
    h("div", { class: "particle scroller" }, h("div", { class: "caption" }, heading, follow), values),
  );

  const show = ({ systems, dropped, join }: Figures) => {
    const sum = (key: (typeof COLUMNS)[number][1]) => systems.reduce((total, each) => total + each[key], 0);
    const rowOf = (figures: SystemFigures) => {
      const path = ["effects", figures.effect, "systems", figures.system];
      const name = [path.slice(0, 2), path].map((each) => titleOf(editor.document, each)).join(" › ");
      const label = getIn(editor.document, path)
        ? button(name, () => editor.select(path), { class: "crumb", title: name, "data-key": path.join() })
        : name;
      const cells = COLUMNS.map(([, key, text]) =>
        h("td", { "--share": figures[key] / (sum(key) || 1) }, text(figures[key])),
      );
      return h("tr", {}, h("th", { scope: "row" }, label), ...cells);
    };
    if (!rows.matches(":active")) rebuild(rows, ...systems.map(rowOf));
    rebuild(
      totals,
      h("tr", {}, h("th", { scope: "row" }, "All"), ...COLUMNS.map(([, key, text]) => h("td", {}, text(sum(key))))),
    );
    const load = `${((sum("milliseconds") * TICK_RATE) / 10).toFixed(1)}% of one server core`;
    const traffic = `${sizeText(editor.client.stats().bytesPerSecond)}/s to this screen`;
    const drops = `${counted(dropped, "birth")} dropped at capacity`;
    setText(caption, [load, traffic, drops, ...(join ? [joinText(join)] : [])].join(" · "));
  };

  const poll = async () => {
    const isSeen = panel.checkVisibility() && !document.hidden;
    const reply = isSeen ? await editor.client.request<Figures>("GET", "stats").catch(() => undefined) : undefined;
    if (reply?.status === 200) show(reply.body);
    setTimeout(poll, POLL_MILLISECONDS);
  };
  poll();

  sceneView.probe.changed.on(({ system, id, particle, isAlive }) => {
    setText(heading, isAlive ? "Particle" : "Gone");
    if (particle)
      rebuild(
        values,
        ...[["Of", `${system}, #${id}`], ...valuesOf(particle)].flatMap(([name, ...value]) => [
          h("dt", {}, name),
          h("dd", {}, ...value),
        ]),
      );
  });
}
