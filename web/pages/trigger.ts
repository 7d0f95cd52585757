/** /s/{scene}?trigger: big buttons that play presets and switch effects. It loads no engine and no three.js. */
import { Remote, type ServerEvent } from "../client/remote.ts";
import { accepted } from "../client/requests.ts";
import { askForToken, currentToken, find, type Preset, setText } from "./page.ts";

interface Scene {
  title?: string;
  presets?: Record<string, { title?: string }>;
  effects?: Record<string, { title?: string; playing?: boolean }>;
}

/** Successive buttons are this many degrees apart in hue, which keeps any number of them distinct. */
const GOLDEN_ANGLE = 137.5;
const REFRESH_MILLISECONDS = 200;

let remote: Remote;
let isRefreshDue = false;

function say(text: string, isTrouble = false): void {
  setText(find("footer"), text);
  find("footer").classList.toggle("trouble", isTrouble);
}

/** A press while offline fails at once: it is never kept and played late. */
async function act(path: string, body: object | undefined, done: string): Promise<void> {
  try {
    if (remote.status.state !== "live") throw new Error("Not sent: the server is away.");
    accepted(await remote.request("POST", path, body));
    say(done);
    navigator.vibrate?.(15);
  } catch (error) {
    say((error as Error).message, true);
  }
}

/** Keeps the buttons that remain, so that a finger on one is not lost. */
function showPads(section: HTMLElement, items: [name: string, title?: string][]): HTMLButtonElement[] {
  const list = find(".pads", section);
  const existing = [...list.querySelectorAll("button")];
  // A built-in title goes on to describe the effect after a colon. That part shows only where it tells buttons apart.
  const heads = items.map(([name, title]) => title?.split(": ")[0] || name);
  const pads = items.map(([name, title], index) => {
    const pad = existing.find(({ value }) => value === name) ?? document.createElement("button");
    pad.value = name;
    const isClear = heads.indexOf(heads[index]) === heads.lastIndexOf(heads[index]);
    setText(pad, isClear ? heads[index] : title || name);
    pad.style.setProperty("--hue", String((20 + index * GOLDEN_ANGLE) % 360));
    return pad;
  });
  if (pads.length !== existing.length || pads.some((pad, index) => pad !== existing[index])) {
    list.replaceChildren(...pads);
  }
  section.hidden = pads.length === 0;
  return pads;
}

async function presetsOf(scene: Scene): Promise<[string, string?][]> {
  const own = Object.entries(scene.presets ?? {});
  if (own.length) return own.map(([name, { title }]) => [name, title]);
  const { presets } = accepted(await remote.request<{ presets: Preset[] }>("GET", "/v1/presets"));
  return presets.filter(({ kind }) => kind === "effect").map(({ name, title }) => [name, title]);
}

async function refresh(): Promise<void> {
  const scene = accepted(await remote.request<Scene>("GET"));
  setText(find("h1"), scene.title || (location.pathname.split("/").at(-1) as string));
  for (const pad of showPads(find("#shots"), await presetsOf(scene))) {
    pad.onclick = () => act("effects", { preset: pad.value }, `Played ${pad.textContent}`);
  }
  const effects = Object.entries(scene.effects ?? {});
  const switches = showPads(
    find("#switches"),
    effects.map(([name, { title }]) => [name, title]),
  );
  for (const [index, pad] of switches.entries()) {
    const isOn = effects[index][1].playing !== false;
    const [action, done] = isOn ? ["stop", "Stopped"] : ["start", "Started"];
    pad.ariaPressed = String(isOn);
    pad.onclick = () => act(`effects/${pad.value}/${action}`, undefined, `${done} ${pad.textContent}`);
  }
  find("#clear").hidden = false;
}

function refreshSoon(): void {
  if (isRefreshDue) return;
  isRefreshDue = true;
  setTimeout(() => {
    isRefreshDue = false;
    refresh().catch((error) => remote.status.state === "live" && say(error.message, true));
  }, REFRESH_MILLISECONDS);
}

function connect(): void {
  remote?.close();
  remote = new Remote(location.href, { token: currentToken(), events: ["edits"] });
  remote.on("event", ({ event, name }: ServerEvent) => event === "edit" && !name && refreshSoon());
  remote.on("status", ({ state, detail }) => {
    document.body.dataset.state = state;
    find("#token").hidden = state !== "unauthorized" && state !== "forbidden";
    say(state === "live" ? "Ready" : detail, state !== "live");
    if (state === "live") refreshSoon();
  });
}

askForToken(find("#token"), connect);
find("#clear").addEventListener("click", () => act("clear", undefined, "Cleared"));
addEventListener("hashchange", () => location.reload());
// A phone that wakes should not wait for the rest of a long back-off.
document.addEventListener("visibilitychange", () => !document.hidden && remote.status.state === "offline" && connect());
connect();
