// The game's server side. It makes the match, and keeps the score from the hits that Mote's one simulation reports.
import { readFile } from "node:fs/promises";
import { Remote } from "mote-particles/remote";

const LEADERS = 5;

// A title is a stranger's text, and a line end in it would forge a row of the scores.
const entryFor = (title) => ({ title: title.replace(/\s/g, " "), score: 0 });

/** Gives a link with which a page can be a player and throw bolts, and do nothing else. */
export async function referee(address, token) {
  const match = new Remote(address, { token, events: ["notifications", "players"] });
  await match.create(JSON.parse(await readFile(new URL("match.json", import.meta.url), "utf8")));
  const { status, body } = await match.request("POST", "links", { role: "play" });
  if (status !== 201) throw new Error(body.detail);

  const players = new Map();
  const showScores = () => {
    const leaders = [...players.values()].sort((a, b) => b.score - a.score).slice(0, LEADERS);
    const scores = leaders.map(({ title, score }) => `${score}  ${title}`).join("\n");
    match.setParams({ scores }).catch(console.warn);
  };

  match.on("event", ({ event, player, title, effect, hit, position }) => {
    if (event === "joined") {
      players.set(player, entryFor(title));
    } else if (event === "left") {
      players.delete(player);
    } else if (event === "notification" && players.has(hit?.effect)) {
      // A player's one-shots are named after it, and the server lets nobody else use those names.
      const thrower = [...players.keys()].find((name) => effect.startsWith(`${name}-`));
      if (!thrower || thrower === hit.effect) return;
      players.get(thrower).score++;
      match.play("explosion", { position, scale: 0.3 }).catch(console.warn);
    } else {
      return;
    }
    showScores();
  });
  // Players come and go unheard while this socket is away.
  match.on("status", async ({ state }) => {
    const reply = state === "live" && (await match.request("GET", "players").catch(console.warn));
    if (reply?.status !== 200) return;
    const known = new Map(players);
    players.clear();
    for (const { name, title } of reply.body.players) players.set(name, known.get(name) ?? entryFor(title));
    showScores();
  });
  return { link: body.url, close: () => match.close() };
}
