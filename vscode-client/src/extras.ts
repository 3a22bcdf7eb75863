/** Installs an extra of the server when it is first needed, and offers the server to assistants. */
import * as vscode from "vscode";
import type { Connection } from "./server/connection";
import { run } from "./server/programs";
import { plain } from "./text";

/** VS Code has these from 1.101 on. */
interface McpDefinition {
  command: string;
  args: string[];
  cwd?: vscode.Uri;
}
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string | null>,
  ) => McpDefinition;
  lm: {
    registerMcpServerDefinitionProvider?: (id: string, provider: object) => vscode.Disposable;
  };
}

const SIZES: Record<string, string> = { models: " That is a download of some gigabytes." };

/** Resolves to whether it was installed. Only the server that we set up is ours to change. */
export async function offerExtra(
  connection: Connection,
  extra: string,
  message: string,
): Promise<boolean> {
  if (!connection.isBundled) {
    void vscode.window.showWarningMessage(plain(`ClarifySTL: ${message}`));
    return false;
  }
  const question = `ClarifySTL needs its “${extra}” libraries for this.${SIZES[extra] ?? ""}`;
  if (!(await vscode.window.showInformationMessage(plain(question), "Install"))) return false;
  await connection.addExtra(extra);
  void vscode.window.showInformationMessage(plain(`The “${extra}” libraries are installed.`));
  return true;
}

export function registerMcpServer(connection: Connection): vscode.Disposable {
  const { McpStdioServerDefinition: Definition, lm } = vscode as unknown as McpApi;
  if (!Definition || !lm.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  const changed = new vscode.EventEmitter<void>();
  const provider = {
    onDidChangeMcpServerDefinitions: changed.event,
    // One for each folder, since it stays inside the one that it is started in.
    provideMcpServerDefinitions: () =>
      (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }, _, all) => {
        const label = all.length > 1 ? `ClarifySTL (${name})` : "ClarifySTL";
        const env = { PYTHONPATH: null, PYTHONHOME: null, PYTHONUTF8: "1" };
        return Object.assign(new Definition(label, "clarifystl", ["mcp"], env), { cwd: uri });
      }),
    // Called when an assistant starts it, which may take a set-up.
    resolveMcpServerDefinition: async (definition: McpDefinition) => {
      const { program, around } = await connection.setUp();
      const lack = await run(program, ["mcp", "--installed"], around).then(() => "", String);
      if (lack && !(await offerExtra(connection, "mcp", lack))) return undefined;
      return Object.assign(definition, {
        command: program.command,
        args: [...program.args, "mcp"],
      });
    },
  };
  return vscode.Disposable.from(
    changed,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    lm.registerMcpServerDefinitionProvider("clarifystl", provider),
  );
}
