// A machine with a newer Node would not notice a package that Debian 12's cannot run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import semver from "semver";

const DEBIAN_12_NODE = "18.20.4";

test("every npm package runs on Debian 12's Node", () => {
  const packages = Object.entries(JSON.parse(readFileSync("package-lock.json")).packages);
  const tooNew = packages.filter(([, { engines }]) => !semver.satisfies(DEBIAN_12_NODE, engines?.node ?? "*"));
  assert.deepEqual(
    tooNew.map(([name, { engines }]) => `${name} needs Node ${engines.node}`),
    [],
  );
});
