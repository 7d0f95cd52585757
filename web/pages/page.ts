/** What the gallery and the viewer share: elements, the token and the HTTP API. */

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

/** Storage throws in a frame or a browser that blocks it. */
function withStorage(use: (storage: Storage) => string | null | undefined): string | undefined {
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
export async function api(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  try {
    if (token) headers.set("authorization", `Bearer ${token}`);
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

export async function loadAsset(hash: string): Promise<Blob> {
  return (await api(`v1/assets/${encodeURIComponent(hash)}`)).blob();
}

export function freshName(stem: string): string {
  return `${stem}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36).padStart(5, "0").slice(-5)}`;
}

/** Makes a new scene from a preset, never replacing one, and returns its page. */
export async function startScene(preset: Preset): Promise<URL> {
  const scene = { title: preset.title, ...(await (await api(`v1/presets/${preset.name}/scene`)).json()) };
  const name = freshName(preset.name);
  await api(`v1/scenes/${name}`, {
    method: "PUT",
    headers: { "content-type": "application/json", "if-none-match": "*" },
    body: JSON.stringify(scene),
  });
  return new URL(`s/${name}`, SERVER);
}
