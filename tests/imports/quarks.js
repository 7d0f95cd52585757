// Runs a file in three.quarks itself, with no renderer.
import { Scene, setConsoleFunction, Texture, Vector3 } from "three";
import { QuarksLoader } from "three.quarks";

/** Images need a browser, and are not compared. */
class BlindLoader extends QuarksLoader {
  parseImages() {
    return {};
  }
  parseTextures(textures = []) {
    return Object.fromEntries(textures.map(({ uuid }) => [uuid, new Texture()]));
  }
}

/** For each emitter, in the file's order, the places of its living particles in all the runs. */
export function runQuarks(text, runs, ticks) {
  // Each prefab would warn of a deprecated clock.
  setConsoleFunction(() => {});
  const places = [];
  for (let run = 0; run < runs; run++) {
    const root = new BlindLoader().parse(JSON.parse(text));
    new Scene().add(root).updateMatrixWorld();
    const emitters = [];
    root.traverse((node) => node.type === "ParticleEmitter" && emitters.push(node));
    for (let tick = 0; tick < ticks; tick++) for (const { system } of emitters) system.update(1 / 60);
    emitters.forEach(({ system, matrixWorld }, index) => {
      places[index] ??= [];
      for (const { position, parentMatrix } of system.particles.slice(0, system.particleNum)) {
        const place = new Vector3().copy(position);
        places[index].push((system.worldSpace ? place : place.applyMatrix4(parentMatrix ?? matrixWorld)).toArray());
      }
    });
  }
  return places;
}
