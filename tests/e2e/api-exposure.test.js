// What a proxy in front of the server, or another site's frame around its pages, can reach.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { expect } from "./support/api.js";
import { launchBrowser, openPage } from "./support/browser.js";
import { killServers, startServer, temporaryFolder } from "./support/server.js";
import { serveFolder } from "./support/site.js";

after(killServers);

const PROXY_HEADERS = [
  ...["Forwarded", "Via", "X-Real-IP", "X-Forwarded-For", "X-Forwarded-Proto", "X-Forwarded-Prefix"],
  ...["x-forwarded-anything", "CF-Connecting-IP", "True-Client-IP", "Tailscale-User-Login"],
];

test("with no token, requests and WebSockets that came through a proxy are refused with the remedy", async () => {
  const origin = "https://friend.example";
  const server = await startServer({ args: ["--allow-origin", origin] });
  for (const name of PROXY_HEADERS) {
    for (const value of ["127.0.0.1", ""]) {
      const headers = { [name]: value, origin };
      const reply = await server.request("DELETE", "/v1/scenes/village", undefined, { headers });
      assert.match((await expect(403, reply)).detail, /through a proxy.*--token/, name);
      assert.equal(reply.headers.get("access-control-allow-origin"), origin);
      await assert.rejects(server.connect("village", {}, { headers }), { status: 403 });
    }
  }
  await expect(200, server.request("GET", "/v1/scenes/village", undefined, { headers: { Viaduct: "1" } }));
  await server.stop();
});

test("with a token, they are served", async () => {
  const server = await startServer({ token: "secret" });
  const headers = Object.fromEntries(PROXY_HEADERS.map((name) => [name, "1"]));
  const viewer = await server.connect("village", {}, { headers });
  await expect(200, viewer.request("GET", "/v1/scenes/village/stats"));
  await expect(204, server.request("DELETE", "/v1/scenes/village", undefined, { headers }));
  await server.stop();
});

test("another site can frame viewers, overlays and tiles, and no page that changes a scene", async (t) => {
  const [server, browser, folder] = [await startServer(), await launchBrowser(), temporaryFolder()];
  const site = await serveFolder(folder);
  t.after(() => Promise.all([browser.close(), site.close(), server.stop()]));
  const showing = [
    "/s/village",
    "/p/flame",
    "/s/village?overlay",
    "/s/village?tile=0,0,2,2",
    "/s/village?edit&overlay",
  ];
  const changing = ["/", "/s/village?edit", "/s/village?EDIT=1", "/s/village?trigger"].concat(
    ["editor", "trigger", "gallery"].map((name) => `/static/${name}.html`),
  );
  const paths = [...showing, ...changing];
  writeFileSync(
    join(folder, "index.html"),
    paths.map((path) => `<iframe src="${server.url}${path}"></iframe>`).join(""),
  );
  // The pages' scripts have no say in this, and would draw a dozen scenes.
  const page = await openPage(browser, site.url, {
    prepare: (each) => each.route("**/*.js", (route) => route.abort()),
  });
  const loaded = page.frames().map((frame) => frame.url());
  assert.deepEqual(
    paths.filter((path) => loaded.includes(server.url + path)),
    showing,
  );
});
