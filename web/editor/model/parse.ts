/** Reads JSON that a person wrote, and finds places in it. */
import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Json, Path } from "./json.ts";

const DEEPEST = 32;

export class TextError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** From 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function check(node: Node, depth: number): void {
  if (depth > DEEPEST) throw new TextError(`this is nested more than ${DEEPEST} deep`, node.offset);
  if (node.type === "number" && !Number.isFinite(node.value)) throw new TextError("this is too large", node.offset);
  const seen = new Set<string>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0].value : undefined;
    if (seen.has(key)) throw new TextError(`“${key}” is given twice`, child.offset);
    if (key !== undefined) seen.add(key);
    check(child, depth + Number(child.type !== "property"));
  }
}

/** As strict as the server: no comments, no trailing commas, no key twice. */
export function parse(text: string): Json {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { disallowComments: true });
  } catch {
    throw new TextError(`this is nested more than ${DEEPEST} deep`, 0);
  }
  if (errors.length > 0 || !tree) {
    const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw new TextError(words.toLowerCase(), errors[0].offset);
  }
  check(tree, 0);
  return JSON.parse(text);
}

/** Where `path` is in the text, or else its nearest ancestor. */
export function offsetOf(text: string, path: Path): number {
  let node = parseTree(text);
  for (const key of path) {
    const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(key) : key]);
    if (!child) break;
    node = child;
  }
  return node?.offset ?? 0;
}
