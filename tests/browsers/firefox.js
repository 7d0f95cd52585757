// Firefox (from PATH, or $FIREFOX) joins a live scene of every preset, and must match the server's hash.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startServer, temporaryFolder, until } from "../e2e/support/server.js";
import { installPackage, serveFolder } from "../e2e/support/site.js";

const CHECKS = 3;

/** Runs in Firefox, and writes its findings as the titles of cameras in the scene "report". */
async function visit(server, names, checks) {
  const { LiveClient } = await import("./node_modules/mote-particles/index.js");
  const send = (method, path, body) => fetch(`${server}/v1/scenes/${path}`, { method, body: JSON.stringify(body) });
  for (const name of names) {
    await send("PUT", name, await (await fetch(`${server}/v1/presets/${name}/scene`)).json());
    let { tick } = await (await send("POST", `${name}/pause`)).json();
    const client = new LiveClient({ server, scene: name });
    const until = (condition) =>
      new Promise((resolve) => {
        client.on("stats", (stats) => condition(stats) && resolve());
        setTimeout(resolve, 120_000);
      });
    // Stepping a paused scene keeps a slow machine from dropping to snapshots, which have no hash.
    await until(() => client.status.state === "live");
    const found = { matched: 0, particles: 0 };
    for (let check = 0; check < checks; check++) {
      // The server announces a hash at each whole second.
      const ticks = 60 - (tick % 60);
      const { hash } = await (await send("POST", `${name}/step`, { ticks })).json();
      tick += ticks;
      await until((stats) => stats.checkedTick >= tick || stats.hashMismatches > 0);
      found.matched += client.stats().checkedHash === hash;
      found.particles = Math.max(found.particles, client.stats().particles);
    }
    const title = JSON.stringify({ ...found, mismatches: client.stats().hashMismatches });
    await send("PUT", `report/cameras/${name}`, { title });
    client.close();
    await send("DELETE", name);
  }
}

const folder = installPackage();
const site = await serveFolder(folder);
const server = await startServer({ args: ["--allow-origin", site.url] });
await server.request("PUT", "/v1/scenes/report", {});
const asked = process.argv.slice(2);
const names = asked.length ? asked : (await server.request("GET", "/v1/presets")).body.presets.map(({ name }) => name);
const imports = { three: "./node_modules/three/build/three.module.js" };
writeFileSync(
  join(folder, "index.html"),
  `<script type="importmap">${JSON.stringify({ imports })}</script>
   <script type="module">(${visit})(...${JSON.stringify([server.url, names, CHECKS])})</script>`,
);
const flags = ["--headless", "--no-remote", "--profile", temporaryFolder(), site.url];
const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", flags, { stdio: "ignore" });
try {
  await once(firefox, "spawn");
  for (const name of names) {
    const read = async () => {
      await new Promise((resolve) => setTimeout(resolve, 250));
      return (await server.request("GET", "/v1/scenes/report")).body.cameras?.[name]?.title;
    };
    const { matched, mismatches, particles } = JSON.parse(await until(read, name, 600));
    const isGood = matched === CHECKS && mismatches === 0 && particles > 0;
    console.log(`${isGood ? "ok    " : "FAILED"} ${name}: ${matched} of ${CHECKS} hashes, ${particles} particles`);
    if (!isGood) process.exitCode = 1;
  }
} finally {
  firefox.kill();
  site.close();
  await server.stop();
}
