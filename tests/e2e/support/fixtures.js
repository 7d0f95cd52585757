// What earlier releases stored: see tests/fixtures/README.md.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { temporaryFolder } from "./server.js";

const ROOT = resolve("tests/fixtures");

export const releases = readdirSync(ROOT).flatMap((name) => {
  const engine = /-engine-(\d+)$/.exec(name)?.[1];
  return engine ? [{ name, engine: Number(engine), file: (file) => join(ROOT, name, file) }] : [];
});

/** A temporary folder with the archive's files. */
export function unpack(archive) {
  const folder = temporaryFolder();
  execFileSync("tar", ["-xzf", archive, "--no-same-owner", "-C", folder]);
  return folder;
}
