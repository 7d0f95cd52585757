// node ws.js BYTES: sends that many bytes to every WebSocket, 20 times a second.
import { randomBytes } from "node:crypto";
import { WebSocketServer } from "ws";

const message = randomBytes(Number(process.argv[2]));
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => console.log(String(server.address().port)));
setInterval(() => {
  for (const socket of server.clients) socket.send(message);
}, 50);
