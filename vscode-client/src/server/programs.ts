/** Finds and runs the programs that we depend on. */
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";

export interface Program {
  command: string;
  args: string[];
}

export interface Surroundings {
  /** The extension's own. Programs run in it, so that no file of a workspace can stand in. */
  folder: string;
  log: (line: string) => void;
  signal?: AbortSignal;
}

/** Something that the user can put right, perhaps with the setting named. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly setting?: "path" | "python",
  ) {
    super(message);
  }
}

const PROBE_TIMEOUT_MS = 60_000;
const OLDEST_MINOR = 11;

/** A workspace's `.envrc` or terminal may have set these, for its own Python. */
export function environment(): NodeJS.ProcessEnv {
  return { ...process.env, PYTHONPATH: undefined, PYTHONHOME: undefined, PYTHONUTF8: "1" };
}

/** Resolves to the program's output. A failure's message is the last thing that it said. */
export function run(
  { command, args }: Program,
  more: string[],
  { folder, log, signal }: Surroundings,
  timeout = 0,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd: folder, env: environment(), signal, timeout, windowsHide: true };
    const child = execFile(command, [...args, ...more], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout.trim());
      else reject(new Error((stderr.trim() || stdout.trim()).split("\n").at(-1) || error.message));
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (text: string) =>
        text
          .trim()
          .split(/\r?\n/)
          .forEach((line) => log(line)),
      );
    }
  });
}

export function versionOf(program: Program, around: Surroundings): Promise<string> {
  return run(program, ["--version"], { ...around, log: () => undefined }, PROBE_TIMEOUT_MS);
}

export async function isServer(program: Program, around: Surroundings): Promise<boolean> {
  return (await versionOf(program, around).catch(() => "")).startsWith("clarifystl ");
}

/** A setting's program: a full path, one from `~`, or a name to look up on the PATH. */
export function configured(value: string, setting: "path" | "python", paths = path): Program {
  // Windows Explorer's "Copy as path" adds the quotes.
  const command = value
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replace(/^~(?=[\\/])/, homedir);
  if (!paths.isAbsolute(command) && paths.basename(command) !== command) {
    throw new SetupError(
      `The setting clarifystl.${setting} must be a full path: ${value}`,
      setting,
    );
  }
  return { command, args: [] };
}

export function pythonCandidates(platform: NodeJS.Platform): Program[] {
  const named = (...names: string[]) => names.map((command) => ({ command, args: [] }));
  if (platform === "win32") return [{ command: "py", args: ["-3"] }, ...named("python", "python3")];
  // The python3 of macOS is too old, and hides one that is installed later on the PATH.
  const onMac =
    platform === "darwin" ? ["/opt/homebrew/bin/python3", "/usr/local/bin/python3"] : [];
  const minors = [14, 13, 12, OLDEST_MINOR].map((minor) => `python3.${minor}`);
  return named(...onMac, "python3", ...minors, "python");
}

export async function findPython(setting: string, around: Surroundings): Promise<Program> {
  const candidates = setting ? [configured(setting, "python")] : pythonCandidates(process.platform);
  let tooOld = "";
  for (const candidate of candidates) {
    const version = await versionOf(candidate, around).catch(() => "");
    if (Number(/^Python 3\.(\d+)/.exec(version)?.[1]) >= OLDEST_MINOR) return candidate;
    if (version.startsWith("Python ")) tooOld ||= `${candidate.command} is ${version}`;
  }
  const found = tooOld || (setting ? `${setting} does not run as one` : "none was found");
  throw new SetupError(
    `Python 3.${OLDEST_MINOR} or later is needed, but ${found}. ` +
      "Install it from python.org and restart VS Code, or give its path in the setting clarifystl.python.",
    "python",
  );
}
