/** Which afterimage each system feeds. Systems with equal settings share one. */

import { Afterimage } from "./afterimage.ts";
import type { BatchMesh } from "./batch-mesh.ts";
import type { Feedback } from "./description.ts";
import type { Device } from "./device.ts";
import { MOST_AFTERIMAGES } from "./generated.ts";

export class Afterimages {
  /** Oldest first, each with its settings as text and the system that last fed it. */
  private readonly known = new Map<Afterimage, { key: string; owner: string }>();

  constructor(private readonly device: Device) {}

  get images(): Afterimage[] {
    return [...this.known.keys()];
  }

  /** The meshes that feed each afterimage. `scenes` is for those with no settings of their own. */
  assign(meshes: BatchMesh[], scenes: Feedback): Map<Afterimage, BatchMesh[]> {
    const groups = new Map<string, { settings: Feedback; owner: string; meshes: BatchMesh[] }>();
    for (const mesh of meshes) {
      const settings = mesh.look.feedback?.seconds ? mesh.look.feedback : scenes;
      if (!(settings.seconds > 0)) continue;
      const key = JSON.stringify(settings);
      const group = groups.get(key) ?? { settings, owner: settings === scenes ? "" : mesh.name, meshes: [] };
      group.meshes.push(mesh);
      groups.set(key, group);
    }
    const feeders = new Map<Afterimage, BatchMesh[]>();
    for (const [image, entry] of this.known) {
      const group = groups.get(entry.key);
      if (!group) continue;
      groups.delete(entry.key);
      entry.owner = group.owner;
      feeders.set(image, group.meshes);
    }
    for (const [key, { settings, owner, meshes }] of groups) {
      // A system whose settings have changed keeps its afterimage.
      let image = this.images.find((each) => !feeders.has(each) && this.known.get(each)?.owner === owner);
      if (image || this.known.size < MOST_AFTERIMAGES) {
        image ??= new Afterimage(settings, this.device);
        image.settings = settings;
        this.known.set(image, { key, owner });
      } else {
        const apart = (each: Afterimage) => Math.abs(each.settings.seconds - settings.seconds);
        image = this.images.reduce((nearest, each) => (apart(each) < apart(nearest) ? each : nearest));
      }
      feeders.set(image, [...(feeders.get(image) ?? []), ...meshes]);
    }
    return feeders;
  }

  remove(image: Afterimage): void {
    image.dispose();
    this.known.delete(image);
  }
}
