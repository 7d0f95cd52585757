/** What to offer at the caret of a formula. It looks only at words and brackets. */

import { namesFor, paramTypeOf } from "./formulas.ts";
import { getIn, type Json, type Path } from "./json.ts";
import type { Stage } from "./schema.ts";

/** The server's /v1/formulas.json. */
export interface Language {
  names: { name: string; type: string; help: string; stages: Stage[] }[];
  functions: { name: string; arguments: string; help: string; stages: Stage[] }[];
}

export interface Word {
  name: string;
  kind: "local" | "attribute" | "param" | "input" | "function";
  /** Its type, or a function's arguments. */
  detail: string;
  help: string;
}

/** A param of any other type is no number, so a formula cannot read it. */
const PARAM_TYPES: Record<string, string> = { number: "number", vector: "vec3", target: "vec3", color: "color" };

/** All that a formula at `path` may use, the user's own first. */
export function wordsFor(language: Language, document: Json, path: Path, stage: Stage): Word[] {
  const own = namesFor(document, path, stage).flatMap((each): Word[] => {
    const name = each.at(-1) as string;
    if (each.at(-2) === "attributes")
      return [{ name, kind: "attribute", detail: "attribute", help: `At birth: \`${getIn(document, each)}\`` }];
    const detail = PARAM_TYPES[paramTypeOf(document, each)];
    const title = getIn(document, [...each, "title"]);
    const help = `${title ? `${title}. ` : ""}A param of ${each.length > 2 ? each[1] : "the scene"}.`;
    return detail ? [{ name, kind: "param", detail, help }] : [];
  });
  const isKnown = ({ stages }: { stages: Stage[] }) => stages.includes(stage);
  const inputs = language.names.filter(isKnown).sort((a, b) => a.stages.length - b.stages.length);
  return [
    ...own,
    ...inputs.map(({ name, type, help }): Word => ({ name, kind: "input", detail: type, help })),
    ...language.functions
      .filter(isKnown)
      .map(({ name, arguments: detail, help }): Word => ({ name, kind: "function", detail, help })),
  ];
}

/** The words that could finish the one before the caret, which runs from `start` to `end`. */
export function completionsAt(words: Word[], text: string, caret: number) {
  const before = text.slice(0, caret);
  const typed = /\w*$/.exec(before)?.[0] ?? "";
  const [start, end] = [caret - typed.length, caret + (/^\w*/.exec(text.slice(caret))?.[0].length ?? 0)];
  const takesNone = /^\d/.test(typed) || /([.#]|\blet\s+|\/\/.*)$/.test(text.slice(0, start));
  const locals = [...before.matchAll(/\blet\s+(\w+)\s*=([^;]*);/g)].map(
    ([, name, value]): Word => ({ name, kind: "local", detail: "let", help: `\`${value.trim()}\`` }),
  );
  // The whole word comes first, so that Enter on "sin" or "speed" never picks a longer one.
  const rankOf = ({ name }: Word) =>
    [
      name === typed,
      name.toLowerCase().startsWith(typed.toLowerCase()),
      typed.length > 1 && name.includes(typed),
    ].indexOf(true);
  const matches = takesNone ? [] : [...locals, ...words].filter((word) => rankOf(word) >= 0);
  return { start, end, typed, matches: matches.sort((a, b) => rankOf(a) - rankOf(b)) };
}

/** The function whose brackets the caret is in, and the place of the argument there, from 0. */
export function callAt(words: Word[], text: string, caret: number): { word: Word; argument: number } | undefined {
  const open: { name: string; argument: number }[] = [];
  for (const [sign, name] of text.slice(0, caret).matchAll(/(\w*)\(|[),]/g)) {
    if (sign === ")") open.pop();
    else if (sign !== ",") open.push({ name, argument: 0 });
    else if (open.length > 0) open[open.length - 1].argument++;
  }
  const call = open.findLast(({ name }) => name);
  const word = words.find(({ name, kind }) => kind === "function" && name === call?.name);
  return call && word && { word, argument: call.argument };
}
