// A proxy that serves one Mote server under a path prefix, and whose WebSockets a test can break.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket, { WebSocketServer } from "ws";

const PREFIX = "/under/a/prefix";

/** One direction of a link. Its queue has no end, as a modem's or a proxy's seems to the server. */
function throttled(link, deliver) {
  let freeAt = 0;
  let delivered = Promise.resolve();
  return (data, binary) => {
    if (!link()) return deliver(data, binary);
    const { bitsPerSecond, roundTrip, jitter = 0 } = link();
    freeAt = Math.max(freeAt, performance.now()) + (data.length * 8000) / bitsPerSecond;
    const due = freeAt + roundTrip * 500 + Math.random() * jitter * 1000;
    delivered = delivered
      .then(() => due > performance.now() && sleep(due - performance.now(), undefined, { ref: false }))
      .then(() => deliver(data, binary));
  };
}

/**
 * `relay.link` is {bitsPerSecond, roundTrip, jitter} for each WebSocket, in seconds; each message is up to `jitter`
 * later still. It may be changed, but not added later.
 * `relay.behaviour` is "pass", "cut" (nothing is answered) or "close" (sockets open and are closed at once).
 * `relay.sockets` holds the browser's side of each WebSocket so far; set `muted` on one to drop its traffic.
 */
export async function startRelay(server, link) {
  const upgrader = new WebSocketServer({ noServer: true });
  const inner = (incoming) => server.url + incoming.url.slice(PREFIX.length);
  const front = createServer((incoming, outgoing) => {
    if (relay.behaviour === "cut") return outgoing.destroy();
    if (!incoming.url.startsWith(`${PREFIX}/`)) return outgoing.writeHead(404).end();
    const forwarded = request(inner(incoming), { method: incoming.method, headers: incoming.headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });

  front.on("upgrade", (incoming, stream, head) => {
    stream.on("error", () => {});
    if (relay.behaviour === "cut") return stream.destroy();
    const { authorization } = incoming.headers;
    const far = new WebSocket(inner(incoming).replace("http", "ws"), { headers: authorization && { authorization } });
    far.on("error", () => stream.destroy());
    far.on("open", () =>
      upgrader.handleUpgrade(incoming, stream, head, (near) => {
        relay.sockets.push(near);
        near.on("error", () => {});
        const toward = (socket) =>
          throttled(
            () => relay.link,
            (data, binary) => near.muted || socket.send(data, { binary }),
          );
        near.on("message", toward(far));
        far.on("message", toward(near));
        near.on("close", () => far.terminate());
        far.on("close", (code, reason) => (code >= 4000 ? near.close(code, reason) : near.terminate()));
        if (relay.behaviour === "close") near.close(1013, "busy");
      }),
    );
  });
  await once(front.listen(0, "127.0.0.1"), "listening");

  const relay = {
    url: `http://127.0.0.1:${front.address().port}${PREFIX}`,
    behaviour: "pass",
    link,
    sockets: [],
    cut() {
      relay.behaviour = "cut";
      for (const socket of relay.sockets) socket.terminate();
    },
    close() {
      relay.cut();
      front.close();
      front.closeAllConnections();
    },
  };
  return relay;
}
