/** What the pages share: elements, the token and the HTTP API. */

/** The server's root, whatever prefix a proxy gives it. Scripts are served from its static/. */
export const SERVER = new URL("..", import.meta.url);

const TOKEN_KEY = `mote token ${SERVER.pathname}`;

export interface Preset {
  name: string;
  kind: "effect" | "scene";
  title?: string;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export function find<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

/** Leaves unchanged text alone, so that a selection survives and screen readers stay quiet. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function offerFullScreen(button: HTMLElement): void {
  button.hidden = !document.fullscreenEnabled;
  button.addEventListener("click", () => {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  });
}

/** Storage throws in a frame or a browser that blocks it. */
export function withStorage(use: (storage: Storage) => string | null | undefined): string | undefined {
  try {
    return use(sessionStorage) ?? undefined;
  } catch {
    return undefined;
  }
}

let token =
  new URLSearchParams(location.hash.slice(1)).get("token") ??
  new URLSearchParams(location.search).get("token") ??
  withStorage((storage) => storage.getItem(TOKEN_KEY));

/** From the address, or else the one last entered in this tab. */
export function currentToken(): string | undefined {
  return token || undefined;
}

/** Keeps it for this tab's other pages, and out of their addresses, which people share. */
export function rememberToken(entered: string): void {
  token = entered.trim();
  withStorage((storage) => void storage.setItem(TOKEN_KEY, entered.trim()));
}

/** Loads the page again with the token kept by the tab, and not by its address. */
export function reopenWithoutToken(fragment = ""): void {
  rememberToken(token ?? "");
  const address = new URL(location.href);
  address.searchParams.delete("token");
  address.hash = fragment;
  history.replaceState(null, "", address);
  location.reload();
}

/** Calls `then` whenever a token is entered in `form`. */
export function askForToken(form: HTMLFormElement, then: () => void): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    rememberToken(find<HTMLInputElement>("input", form).value);
    form.reset();
    then();
  });
}

/** Throws a Refusal unless it succeeds; its status is 0 when the server cannot be reached. */
export async function api(path: string, init: RequestInit = {}, bearer = token): Promise<Response> {
  const headers = new Headers(init.headers);
  try {
    if (bearer) headers.set("authorization", `Bearer ${bearer}`);
  } catch {
    throw new Refusal(401, "That token has characters that no token has.");
  }
  const response = await fetch(new URL(path, SERVER), { ...init, headers }).catch(() => {
    throw new Refusal(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw new Refusal(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

/** Over HTTP, since on a socket the same request would list the caller among the scene's editors. */
export async function askRole(scene: string, bearer = token): Promise<string> {
  return (await (await api(`v1/scenes/${scene}/presence`, { method: "PUT" }, bearer)).json()).role;
}

export async function loadAsset(hash: string): Promise<Blob> {
  return (await api(`v1/assets/${encodeURIComponent(hash)}`)).blob();
}

export function freshName(stem: string): string {
  return `${stem}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36).padStart(5, "0").slice(-5)}`;
}

/** Makes a scene from a preset, never replacing one, and returns its page: the players' if it takes any. */
export async function startScene(preset: Preset, name = freshName(preset.name)): Promise<URL> {
  const scene = { title: preset.title, ...(await (await api(`v1/presets/${preset.name}/scene`)).json()) };
  await api(`v1/scenes/${name}`, {
    method: "PUT",
    headers: { "content-type": "application/json", "if-none-match": "*" },
    body: JSON.stringify(scene),
  });
  return new URL(`s/${name}${scene.play?.preset ? "?play" : ""}`, SERVER);
}
