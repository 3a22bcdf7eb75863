/** The copy of the server that the extension carries as a wheel, and its virtual environment. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import path from "node:path";
import { messageOf } from "../text";
import { isServer, type Program, run, SetupError, type Surroundings } from "./programs";

const PREFIX = "server-";
const READY = "ready";
// Another window may still be setting one up, or running an older release from it.
const UNUSED_FOR_MS = 14 * 24 * 3600 * 1000;

export function pythonIn(venv: string, platform = process.platform): string {
  return platform === "win32"
    ? path.win32.join(venv, "Scripts", "python.exe")
    : path.posix.join(venv, "bin", "python");
}

function serverIn(venv: string): Program {
  return { command: pythonIn(venv), args: ["-P", "-m", "clarifystl"] };
}

function remove(folder: string): Promise<void> {
  return fs.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}

export class BundledServer {
  private constructor(
    private readonly wheel: string,
    private readonly prefix: string,
  ) {}

  static async in(folder: string): Promise<BundledServer> {
    const name = (await fs.readdir(folder).catch(() => [])).find((file) => file.endsWith(".whl"));
    if (!name) throw new SetupError("This build carries no server. Set clarifystl.path.", "path");
    const wheel = path.join(folder, name);
    const digest = createHash("sha256")
      .update(await fs.readFile(wheel))
      .digest("hex");
    // Short, since Windows limits the length of the paths inside.
    return new BundledServer(wheel, `${PREFIX}${digest.slice(0, 8)}-`);
  }

  /** A finished set-up of this wheel that still runs: its Python may have been removed since. */
  async installed(around: Surroundings): Promise<Program | undefined> {
    for (const name of await fs.readdir(around.folder)) {
      const venv = path.join(around.folder, name);
      const finished = name.startsWith(this.prefix) && existsSync(path.join(venv, READY));
      if (finished && (await isServer(serverIn(venv), around))) {
        await fs.utimes(venv, new Date(), new Date());
        return serverIn(venv);
      }
    }
    return undefined;
  }

  /** Each set-up has a folder of its own, so two windows need no lock. */
  async install(python: Program, around: Surroundings): Promise<Program> {
    await removeUnused(around.folder);
    const venv = await fs.mkdtemp(path.join(around.folder, this.prefix));
    try {
      await run(python, ["-m", "venv", venv], around).catch((error: unknown) => {
        throw new SetupError(
          `${python.command} could not make a virtual environment (${messageOf(error)}). ` +
            "On Debian and Ubuntu, install python3-venv.",
          "python",
        );
      });
      await pipInstall(pythonIn(venv), this.wheel, around);
      await fs.writeFile(path.join(venv, READY), "");
      return serverIn(venv);
    } catch (error) {
      await remove(venv);
      throw error;
    }
  }

  addExtra(server: Program, extra: string, around: Surroundings): Promise<void> {
    return pipInstall(server.command, `${this.wheel}[${extra}]`, around);
  }
}

async function pipInstall(python: string, what: string, around: Surroundings): Promise<void> {
  const pip = { command: python, args: ["-m", "pip", "--disable-pip-version-check"] };
  const flags = ["--no-input", "--no-compile", "--prefer-binary", "--progress-bar=off"];
  await run(pip, ["install", ...flags, what], around).catch((error: unknown) => {
    throw new SetupError(
      `pip could not install the server's libraries (${messageOf(error)}). ` +
        "Check the network, and pip's proxy or index settings.",
    );
  });
}

async function removeUnused(folder: string): Promise<void> {
  for (const name of await fs.readdir(folder)) {
    if (!name.startsWith(PREFIX)) continue;
    const status = await fs.stat(path.join(folder, name)).catch(() => undefined);
    if (status && Date.now() - status.mtimeMs > UNUSED_FOR_MS)
      await remove(path.join(folder, name));
  }
}
