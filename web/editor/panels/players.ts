/** Who is playing: a count in the header, and a list from which an editor removes people. Titles are strangers' text. */
import { counted, find, setText } from "../../pages/page.ts";
import { getIn } from "../model/json.ts";
import type { Editor } from "../session/editor.ts";
import { openDialog } from "../ui/dialog.ts";
import { button, h, rebuild } from "../ui/dom.ts";
import { Pointer } from "../ui/glyphs.ts";

/** A crowd that comes all at once is read once in this long. */
const READ_MILLISECONDS = 300;

interface Listed {
  name: string;
  title: string;
}

export function mountPlayers(editor: Editor): void {
  let players: Listed[] = [];
  let isDue = false;
  const list = h("div", { class: "players" });
  const showList = () => {
    const none = h("p", {}, "Nobody is playing. Share gives links that let people in.");
    rebuild(list, players.length > 0 ? h("ul", {}, ...players.map(rowOf)) : none);
  };
  const openList = () => {
    showList();
    openDialog("Players", list);
  };
  const opener = button("", openList, { id: "players", class: "slim" }, Pointer);

  const rowOf = ({ name, title }: Listed) =>
    h(
      "li",
      {},
      h("bdi", {}, title || "No name"),
      h("code", {}, name),
      button("Remove", () => editor.act("DELETE", `players/${name}`), {
        class: "slim",
        "aria-label": `Remove ${title || name}`,
        "data-key": name,
        "data-needs": "edit",
      }),
    );

  const show = () => {
    opener.hidden = players.length === 0 && !getIn(editor.document, ["play", "preset"]);
    opener.title = opener.ariaLabel = counted(players.length, "player");
    setText(find("span", opener), String(players.length));
  };

  async function read(): Promise<void> {
    isDue = false;
    const reply = await editor.client.request<{ players: Listed[] }>("GET", "players").catch(() => undefined);
    players = reply?.status === 200 ? reply.body.players : [];
    show();
    if (list.isConnected) showList();
  }

  const readSoon = () => {
    if (!isDue) setTimeout(read, READ_MILLISECONDS);
    isDue = true;
  };
  editor.client.on("event", ({ event }) => (event === "joined" || event === "left") && readSoon());
  editor.client.on("status", readSoon);
  editor.changed.on(show);
  find("#company").before(opener);
  show();
}
