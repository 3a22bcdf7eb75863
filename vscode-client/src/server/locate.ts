/** Decides which `clarifystl` to run. */
import * as vscode from "vscode";
import { settings } from "../settings";
import { messageOf } from "../text";
import { BundledServer } from "./bundled";
import {
  configured,
  findPython,
  isServer,
  type Program,
  SetupError,
  type Surroundings,
  versionOf,
} from "./programs";

/** The configured one, the one on the PATH, or the bundled one if it is set up. */
export async function findServer(
  bundle: string,
  around: Surroundings,
): Promise<Program | undefined> {
  const setting = settings().get("path", "").trim();
  if (setting) {
    const program = configured(setting, "path");
    const version = await versionOf(program, around).catch(messageOf);
    if (version.startsWith("clarifystl ")) return program;
    throw new SetupError(
      `The setting clarifystl.path is not a clarifystl that runs: ${setting} (${version}).`,
      "path",
    );
  }
  const onPath = { command: "clarifystl", args: [] };
  if (await isServer(onPath, around)) return onPath;
  return (await BundledServer.in(bundle)).installed(around);
}

export async function setUpServer(bundle: string, around: Surroundings): Promise<Program> {
  const python = await findPython(settings().get("python", "").trim(), around);
  const bundled = await BundledServer.in(bundle);
  return installing("Setting up ClarifySTL", around, (watched) => bundled.install(python, watched));
}

export async function setUpExtra(
  bundle: string,
  server: Program,
  extra: string,
  around: Surroundings,
): Promise<void> {
  const bundled = await BundledServer.in(bundle);
  await installing(`Installing ClarifySTL's “${extra}” libraries`, around, (watched) =>
    bundled.addExtra(server, extra, watched),
  );
}

async function installing<T>(
  title: string,
  around: Surroundings,
  install: (watched: Surroundings) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    progress.report({ message: "preparing" });
    const log = (line: string) => {
      around.log(line);
      const library = /^Collecting ([\w.-]+)/.exec(line)?.[1];
      if (library) progress.report({ message: `fetching ${library}` });
      if (line.startsWith("Installing collected")) progress.report({ message: "installing" });
    };
    try {
      return await install({ ...around, log, signal: abort.signal });
    } catch (error) {
      throw token.isCancellationRequested ? new vscode.CancellationError() : error;
    }
  });
}
