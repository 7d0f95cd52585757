/** Commands that a viewer can paste into a shell. They never hold the token. */
import { currentToken, find, type Preset, SERVER } from "./page.ts";

export interface Example {
  caption: string;
  command: string;
}

function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

export function curl(method: string, path: string, body?: unknown): string {
  const words = ["curl", ...(method === "GET" ? [] : ["-X", method]), quote(new URL(`v1/${path}`, SERVER).href)];
  if (currentToken()) words.push('-H "Authorization: Bearer $MOTE_TOKEN"');
  if (body !== undefined) words.push(`-d ${quote(JSON.stringify(body))}`);
  return words.join(" ");
}

export function sceneExamples(scene: string, effects: string[]): Example[] {
  const effect = effects.includes("fountain") ? "fountain" : effects[0];
  const recolour = {
    caption: `Turn “${effect}” pink`,
    command: curl("PATCH", `scenes/${scene}/effects/${effect}`, { tint: "#ff4fa3" }),
  };
  const play = { caption: "Set off fireworks", command: curl("POST", `scenes/${scene}/effects?preset=fireworks`) };
  return effect ? [recolour, play] : [play];
}

export function presetExamples({ name, kind }: Preset): Example[] {
  const command =
    kind === "scene"
      ? `${curl("GET", `presets/${name}`)} | ${curl("PUT", `scenes/my-${name}`)} -d @-`
      : curl("PUT", `scenes/my-${name}`, { effects: { [name]: { preset: name } } });
  return [
    { caption: `Make it the live scene “my-${name}”`, command },
    { caption: "Read its document", command: curl("GET", `presets/${name}`) },
  ];
}

export function showExamples(list: HTMLElement, examples: Example[]): void {
  const items = examples.map(({ caption, command }) => {
    const item = find<HTMLTemplateElement>("#example").content.cloneNode(true) as DocumentFragment;
    const [code, button] = [find("code", item), find("button", item)];
    find(".caption", item).textContent = caption;
    code.textContent = command;
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(command);
        button.textContent = "Copied";
      } catch {
        // Plain HTTP has no clipboard, except on localhost.
        getSelection()?.selectAllChildren(code);
        button.textContent = "Selected";
      }
      setTimeout(() => button.replaceChildren("Copy"), 2000);
    });
    return item;
  });
  list.replaceChildren(...items);
}
