// Every player is a wisp that chases their pointer and throws fire. Open it in two windows.
import { LiveClient, LocalClient, MoteObject } from "mote-particles";
import * as THREE from "three";
import { createArena, HALF_WIDTH } from "./arena.js";
import match from "./match.json" with { type: "json" };

const server = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:7420";
const matchUrl = `${server}/v1/scenes/wisps`;
const name = `player-${Math.random().toString(36).slice(2)}`;
const color = new THREE.Color().setHSL(Math.random(), 1, 0.6);
const tint = `#${color.getHexString()}`;

const { renderer, scene, camera, solids } = createArena();
const player = new THREE.PointLight(color, 12).translateY(0.8).translateZ(5);
player.add(new THREE.Mesh(new THREE.SphereGeometry(0.14), new THREE.MeshBasicMaterial()));

// What everyone sees comes from the server. What must not wait for it plays here alone.
const shared = new MoteObject(new LiveClient({ server, scene: "wisps" }));
const instant = new MoteObject(new LocalClient());
const muzzle = await (await fetch("muzzle.cbor")).arrayBuffer();
scene.add(player, shared, instant);

// The match has a `ttl`, so the server forgets it once everyone has left. Whoever comes next makes it again.
async function join({ state, detail }) {
  document.querySelector("p").textContent = detail || "Point to fly, click to fire. Open another window to play too.";
  if (state === "missing") {
    await fetch(matchUrl, { method: "PUT", headers: { "if-none-match": "*" }, body: JSON.stringify(match) });
  } else if (state === "live") {
    await shared.client.request("PUT", `effects/${name}`, {
      preset: "wisp",
      tint,
      position: player.position.toArray(),
    });
    shared.follow(name, player);
  }
}
shared.client.on("status", join);
join(shared.client.status);
addEventListener("pagehide", () => fetch(`${matchUrl}/effects/${name}`, { method: "DELETE", keepalive: true }));

const goal = player.position.clone();
const rays = new THREE.Raycaster();

function pointedAt({ clientX, clientY }) {
  rays.setFromCamera({ x: (2 * clientX) / innerWidth - 1, y: 1 - (2 * clientY) / innerHeight }, camera);
  return rays.intersectObjects(solids)[0]?.point;
}

addEventListener("pointermove", (event) => {
  goal.copy(pointedAt(event) ?? goal).clampScalar(-HALF_WIDTH, HALF_WIDTH);
  goal.y = player.position.y;
});

addEventListener("pointerdown", (event) => {
  const target = pointedAt(event);
  if (!target) return;
  instant.client.play(muzzle, { position: player.position.toArray(), tint });
  shared.client.play("explosion", { position: target.toArray(), scale: 0.35 }).catch(console.warn);
});

let lastTime = 0;
renderer.setAnimationLoop((time) => {
  player.position.lerp(goal, 1 - Math.exp((lastTime - time) / 400));
  lastTime = time;
  renderer.render(scene, camera);
});
