// Starts the referee, and serves the page with the link that it made. The server's token never leaves this process.
import { createServer } from "vite";
import { referee } from "./referee.js";

const { link } = await referee(process.argv[2] ?? "http://127.0.0.1:7420/s/wisps", process.env.MOTE_TOKEN);
process.env.VITE_PLAY_LINK = link;
const site = await createServer({ server: { port: 5173, strictPort: true } });
(await site.listen()).printUrls();
