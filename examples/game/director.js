// A game's server side: it makes a scene, throws a grenade, and sets off an explosion where that lands.
import { Remote } from "mote-particles/remote";

const scene = new Remote(process.argv[2] ?? "http://127.0.0.1:7420/s/show");
const grenade = {
  emitters: { hand: { bursts: { once: { count: 1 } }, direction: [1, 0, 0], speed: 2, life: 5 } },
  operators: { gravity: { type: "force" }, ground: { type: "collide", shape: { type: "plane" } } },
  rules: {
    tell: { when: { type: "collision" }, do: "notify" },
    end: { when: { type: "collision" }, do: "kill" },
  },
};

let explosion;
scene.on("event", async ({ event, position, effect }) => {
  if (event === "notification") {
    console.log("landed at", ...position);
    explosion = await scene.play("explosion", { position, scale: 0.3 });
  } else if (event === "finished" && effect === explosion) {
    console.log("finished");
    scene.close();
  }
});

await scene.create({ ttl: 60, presets: { grenade: { systems: { grenade } } } });
await scene.play("grenade", { position: [0, 1, 0] });
