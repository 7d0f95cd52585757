/** Turns fingers, the mouse and the arrow keys into the strokes of one player. */
import type { Spot } from "./play-area.ts";

export interface Touch {
  spot: Spot;
  /** The finger has just come down, so it did not pass through what lies between. */
  isNew: boolean;
  /** By `performance.now()`. */
  time: number;
}

const KEYS: Record<string, Spot> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** Half-screens a second. */
const KEY_SPEED = 1;

const onScreen = (share: number) => Math.max(-1, Math.min(1, share));

export function followTouches(surface: HTMLElement, take: (touch: Touch) => void): void {
  let finger: number | undefined;
  let spot: Spot = [0, 0];
  const point = ({ clientX, clientY, timeStamp }: PointerEvent, isNew: boolean) => {
    const { left, top, width, height } = surface.getBoundingClientRect();
    spot = [onScreen((2 * (clientX - left)) / width - 1), onScreen(1 - (2 * (clientY - top)) / height)];
    take({ spot, isNew, time: timeStamp });
  };
  // The newest finger has the player, so a thumb that rests on the edge holds nothing up.
  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    finger = event.pointerId;
    surface.setPointerCapture(finger);
    point(event, true);
  });
  surface.addEventListener("pointermove", (event) => event.pointerId === finger && point(event, false));
  surface.addEventListener("lostpointercapture", ({ pointerId }) => {
    if (pointerId === finger) finger = undefined;
  });
  // A long press would open a menu. Safari also magnifies and swipes back, whatever `touch-action` says.
  for (const name of ["contextmenu", "touchstart"])
    surface.addEventListener(name, (event) => event.preventDefault(), { passive: false });

  const held = new Set<string>();
  let frame = 0;
  const glide = (before: number) => (time: number) => {
    if (held.size === 0) return;
    const step = (KEY_SPEED * Math.max(0, time - before)) / 1000;
    for (const key of held) spot = spot.map((share, axis) => onScreen(share + KEYS[key][axis] * step)) as Spot;
    take({ spot, isNew: false, time });
    frame = requestAnimationFrame(glide(time));
  };
  surface.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (held.size === 0) {
      take({ spot, isNew: true, time: event.timeStamp });
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(glide(event.timeStamp));
    }
    held.add(event.key);
  });
  surface.addEventListener("keyup", ({ key }) => held.delete(key));
  surface.addEventListener("blur", () => held.clear());
  surface.focus();
}
