/** What a player touches: the scene itself (play-view.ts), or a pad that stands for a big screen (play-pad.ts). */
import type { Remote } from "../client/remote.ts";
import type { Vec3 } from "../picture.ts";
import type { Region, Spot, View } from "./play-area.ts";

/** What the page reads of the scene's document. */
export interface Rules {
  title: string | null;
  play: { preset?: string; region?: Region; presets?: Record<string, boolean> };
  cameras: Record<string, Partial<View>>;
}

export interface Surface {
  element: HTMLElement;
  client: Pick<Remote, "status" | "on" | "request" | "join" | "close">;
  /** Called whenever the rules have been read, if this page's link may play. */
  prepare?(): void;
  pointAt(spot: Spot, rules: Rules): Vec3;
}
