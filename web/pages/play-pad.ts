/** A controller for a big screen. It takes no particles, and loads neither the engine nor three.js. */
import { Remote } from "../client/remote.ts";
import type { StreamAddress } from "../protocol/messages.ts";
import { find } from "./page.ts";
import { pointUnder, spotOnScreen, type View, viewOfRegion } from "./play-area.ts";
import type { Rules, Surface } from "./play-surface.ts";

const BIG_SCREEN_ASPECT = 16 / 9;
/** A document leaves out the fields that have these values. */
const CAMERA_DEFAULTS: View = { position: [0, 2, 10], target: [0, 0, 0], fov: 45 };

function bigScreenView({ cameras, play }: Rules, name: string | null): View {
  const all = new Map(Object.entries(cameras));
  const camera = all.get(name ?? "main") ?? all.get("main") ?? [...all.values()].at(0);
  return camera ? { ...CAMERA_DEFAULTS, ...camera } : viewOfRegion(BIG_SCREEN_ASPECT, play.region);
}

export function openSurface(address: StreamAddress, query: URLSearchParams): Surface {
  const element = find("#pad");
  element.hidden = false;
  return {
    element,
    client: new Remote(address, { events: [] }),
    pointAt(spot, rules) {
      element.style.setProperty("--x", `${50 + 50 * spot[0]}%`);
      element.style.setProperty("--y", `${50 - 50 * spot[1]}%`);
      const screen = [bigScreenView(rules, query.get("camera")), BIG_SCREEN_ASPECT, rules.play.region] as const;
      return pointUnder(spotOnScreen(spot, ...screen), ...screen);
    },
  };
}
