/** The command that makes, or updates, the companion of a Word, PDF, Excel or ReqIF file. */
import * as vscode from "vscode";
import type { Connection } from "./server/connection";
import { plain } from "./text";

const SOURCES = { Specifications: ["docx", "pdf", "xlsx", "xlsm", "reqif", "reqifz"] };

/** `clicked` is the file whose context menu was used. */
export async function importSource(connection: Connection, clicked?: unknown): Promise<void> {
  const [source] =
    clicked instanceof vscode.Uri
      ? [clicked]
      : ((await vscode.window.showOpenDialog({ openLabel: "Import", filters: SOURCES })) ?? []);
  if (!source) return;
  await connection.start({ setUp: true });
  // The server merges with the companion on disk, which must hold what was typed.
  for (const open of vscode.workspace.textDocuments) {
    if (open.isDirty && open.fileName.endsWith(".stl.md") && !(await open.save()))
      throw new Error(`Save ${vscode.workspace.asRelativePath(open.uri)} first.`);
  }
  const { companion, summary } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "ClarifySTL: importing" },
    () => connection.request("import", { path: source.fsPath }),
  );
  await vscode.window.showTextDocument(vscode.Uri.file(companion), { preview: false });
  const lines = summary.map((line) => line.replace(/\.?$/, ".")).join(" ");
  const name = vscode.workspace.asRelativePath(companion);
  void vscode.window.showInformationMessage(plain(lines.replace(companion, name)));
}
