// Gathers what the extension carries from the rest of the repository: the wheel and the example.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import process from "node:process";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");

rmSync("bundled", { recursive: true, force: true });
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir=bundled", ".."], {
  stdio: "inherit",
});
cpSync("../examples/forklift", "bundled/example", { recursive: true });
cpSync("../LICENSE", "LICENSE");
