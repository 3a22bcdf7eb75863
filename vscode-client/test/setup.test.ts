import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { test, type TestContext } from "node:test";
import { BundledServer, pythonIn } from "../src/server/bundled";
import { configured, findPython, pythonCandidates } from "../src/server/programs";
import { warrantsSetup } from "../src/server/wanted";

const withShell = { skip: process.platform === "win32" && "the stand-ins are shell scripts" };

function surroundings(context: TestContext) {
  const folder = mkdtempSync(path.join(tmpdir(), "clarify stl "));
  context.after(() => rmSync(folder, { recursive: true }));
  return { folder, log: () => undefined };
}

function script(folder: string, body: string): string {
  const file = path.join(folder, "python");
  writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return file;
}

test("a configured program is never relative to a folder", () => {
  assert.equal(configured("~/bin/clarifystl", "path").command, `${homedir()}/bin/clarifystl`);
  assert.equal(configured("python3.12", "python").command, "python3.12");
  assert.throws(() => configured(".venv/bin/python", "python"), /full path/);
});

test("Windows paths", () => {
  const program = String.raw`C:\Program Files\Python312\python.exe`;
  assert.equal(configured(`"${program}"`, "python", path.win32).command, program);
  assert.throws(() => configured(String.raw`.venv\Scripts\python.exe`, "python", path.win32));
  assert.equal(pythonIn(String.raw`C:\s`, "win32"), String.raw`C:\s\Scripts\python.exe`);
  assert.deepEqual(pythonCandidates("win32")[0], { command: "py", args: ["-3"] });
});

test("a Python that is too old is named", withShell, async (context) => {
  const around = surroundings(context);
  const python = script(around.folder, "echo Python 3.9.6");
  await assert.rejects(findPython(python, around), /3\.11 or later.*python is Python 3\.9\.6/);
  script(around.folder, "echo Python 3.13.0");
  assert.equal((await findPython(python, around)).command, python);
});

test("a failed set-up says why, and leaves nothing behind", withShell, async (context) => {
  const around = surroundings(context);
  writeFileSync(path.join(around.folder, "a.whl"), "");
  const command = script(
    around.folder,
    `[ "$2" = venv ] && mkdir "$3/bin" && cp "$0" "$3/bin" && exit
     echo "ERROR: No matching distribution" >&2; exit 1`,
  );
  const bundled = await BundledServer.in(around.folder);
  await assert.rejects(bundled.install({ command, args: [] }, around), /No matching.*network/);
  assert.deepEqual(readdirSync(around.folder).sort(), ["a.whl", "python"]);
});

test("a set-up is used until the wheel changes", withShell, async (context) => {
  const around = surroundings(context);
  writeFileSync(path.join(around.folder, "a.whl"), "first");
  const command = script(
    around.folder,
    `[ "$2" = venv ] && mkdir "$3/bin" && cp "$0" "$3/bin"; echo clarifystl 1`,
  );
  const bundled = await BundledServer.in(around.folder);
  const program = await bundled.install({ command, args: [] }, around);
  assert.deepEqual(await bundled.installed(around), program);
  writeFileSync(path.join(around.folder, "a.whl"), "second");
  assert.equal(await (await BundledServer.in(around.folder)).installed(around), undefined);
});

test("only a likely specification starts a download", () => {
  assert.ok(warrantsSetup("/readme/spec.md", "The door SHALL open."));
  assert.ok(warrantsSetup("doors.md", "The door must open. The lamp must be on."));
  assert.ok(warrantsSetup("doors.md", "**X-1** The door must open."));
  assert.ok(warrantsSetup("spec.md", "The door must open."));
  assert.ok(!warrantsSetup("trip.md", "Rome is a must. You must go, and we must too."));
  assert.ok(!warrantsSetup("notes.md", "We must marshall the data."));
  assert.ok(!warrantsSetup(String.raw`C:\a\LICENSE.txt`, '"License" shall mean the terms.'));
});
