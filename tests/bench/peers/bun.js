// bun bun.js BYTES: publishes that many bytes to every WebSocket, 20 times a second.
const message = crypto.getRandomValues(new Uint8Array(Number(process.argv[2])));
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: (request, self) => (self.upgrade(request) ? undefined : new Response(null, { status: 400 })),
  websocket: { open: (socket) => socket.subscribe("all"), message() {} },
});
setInterval(() => server.publish("all", message), 50);
console.log(server.port);
