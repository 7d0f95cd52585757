/** The looks that one-shots are likely to bring to a live scene. No picture describes those until they play. */
import type { LiveClient } from "../client/index.ts";
import type { Look } from "../render/description.ts";
import { loadShared } from "../render/shared.ts";

interface Effect {
  systems?: Record<string, { look?: Partial<Look> }>;
}

/** Between requests for built-in presets, which leaves the link's rate limit to the page's own. */
const PAUSE_MILLISECONDS = 100;
/** A document leaves defaults out. These are the ones that choose a program (engine/looks/looks.c). */
const DEFAULTS: Record<string, Partial<Look>> = {
  sprite: { blend: "additive" },
  ribbon: { blend: "additive" },
  model: { facing: "velocity" },
};

function looksOf({ systems = {} }: Effect): Look[] {
  return Object.values(systems).map(({ look }) => {
    const type = look?.type ?? "sprite";
    return { type, ...DEFAULTS[type], ...look } as Look;
  });
}

async function read<Body>(client: LiveClient, path: string): Promise<Body | undefined> {
  const { status, body } = await client.request<Body>("GET", path);
  return status === 200 ? body : undefined;
}

async function findLooks(client: LiveClient, tell: (looks: Look[]) => void, orBuiltIn: boolean): Promise<void> {
  await loadShared();
  const own = Object.values((await read<Record<string, Effect>>(client, "presets")) ?? {});
  if (own.length || !orBuiltIn) return tell(own.flatMap(looksOf));
  const list = await read<{ presets: { name: string; kind: string }[] }>(client, "/v1/presets");
  for (const { name } of list?.presets.filter(({ kind }) => kind === "effect") ?? []) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
    tell(looksOf((await read<Effect>(client, `/v1/presets/${name}`)) ?? {}));
  }
}

/**
 * Tells of the scene's own presets, once the client is live. With `orBuiltIn`, a scene that has none gets every built-in
 * effect's, as its trigger page does.
 */
export function watchPresetLooks(client: LiveClient, tell: (looks: Look[]) => void, orBuiltIn = false): void {
  let isAsked = false;
  const ask = () => {
    if (isAsked || client.status.state !== "live") return;
    isAsked = true;
    // A request fails when the connection drops, and the next connection asks again.
    findLooks(client, tell, orBuiltIn).catch(() => {
      isAsked = false;
    });
  };
  client.on("status", ask);
  ask();
}
