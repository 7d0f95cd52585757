import { LiveClient } from "../client/index.ts";
import { Viewport } from "../view/viewport.ts";
import { currentToken, loadAsset, SERVER } from "./page.ts";

const SIZE = { width: 800, height: 450 };
const PATIENCE_MILLISECONDS = 20_000;

/** Joins a live scene for long enough to draw it once, and returns the picture as a URL. */
export async function takePoster(scene: string): Promise<string> {
  const client = new LiveClient({ server: SERVER, scene, token: currentToken() });
  const timeout = setTimeout(() => client.close(), PATIENCE_MILLISECONDS);
  const canvas = document.createElement("canvas");
  let viewport: Viewport | undefined;
  try {
    viewport = new Viewport(canvas, client, { loadAsset, size: SIZE });
    while (!(await viewport.still())) {
      if (client.status.retryIn !== undefined) throw new Error(client.status.detail);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return canvas.toDataURL("image/jpeg", 0.9);
  } finally {
    clearTimeout(timeout);
    client.close();
    viewport?.dispose();
  }
}
