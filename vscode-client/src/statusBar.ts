/** The counts and the engine of the current document. Hidden if it has no requirements. */
import * as vscode from "vscode";
import type { Editors } from "./editors";
import type { Standing, Status } from "./protocol";
import type { Connection } from "./server/connection";
import { plural } from "./text";

const ALWAYS_SHOWN: Standing[] = ["done", "open"];
const SHOWN: Standing[] = [...ALWAYS_SHOWN, "proposed", "unread", "stale", "waived", "off"];

function item(id: string, name: string, command: string, priority: number): vscode.StatusBarItem {
  const created = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority);
  created.name = `ClarifySTL ${name}`;
  created.command = command;
  return created;
}

export function statusBar(connection: Connection, editors: Editors): vscode.Disposable {
  const statuses = new Map<string, Status>();
  const counts = item("counts", "Requirements", "clarifystl.clarifyDocument", 2);
  const engine = item("engine", "Engine", "clarifystl.chooseEngine", 1);
  engine.tooltip = "ClarifySTL: choose the engine";

  const update = () => {
    // A remote window knows a file by its URI's path, and a local one by its file system's.
    const paths = [...statuses.keys()]
      .map((uri) => vscode.Uri.parse(uri))
      .flatMap((uri) => [uri.path, uri.fsPath]);
    void vscode.commands.executeCommand("setContext", "clarifystl.documents", paths);
    const status = statuses.get(editors.current?.document.uri.toString() ?? "");
    if (!status) {
      counts.hide();
      engine.hide();
      return;
    }
    const texts = SHOWN.filter((name) => ALWAYS_SHOWN.includes(name) || status.standings[name]).map(
      (name) => `${status.standings[name] ?? 0} ${name}`,
    );
    const all = Object.entries(status.counts).filter(([, count]) => count > 0);
    counts.text = `$(checklist) STL: ${texts.join(", ")}`;
    counts.tooltip = `${plural(status.total, "requirement")}: ${all.map(([name, count]) => `${count} ${name.replace("-", " ")}`).join(", ")}. Click to clarify the document.`;
    engine.text = `$(${status.busy ? "loading~spin" : "chip"}) ${status.engine}`;
    counts.show();
    engine.show();
  };

  return vscode.Disposable.from(
    counts,
    engine,
    connection.onStatus((status) => {
      if (status.total) statuses.set(status.uri, status);
      else statuses.delete(status.uri);
      update();
    }),
    connection.onStop(() => {
      statuses.clear();
      update();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (statuses.delete(document.uri.toString())) update();
    }),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
  );
}
