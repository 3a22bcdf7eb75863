/** The commands that put the formulas to work: insert and export. */
import * as vscode from "vscode";
import type { Place } from "./protocol";
import type { Connection } from "./server/connection";
import { plain, plural } from "./text";

const TARGETS = [
  { label: "RTAMT", description: "also for PSY-TaLiRo", to: "rtamt", language: "stl" },
  { label: "Breach", description: "for MATLAB and Simulink", to: "breach", language: "stl" },
  { label: "LaTeX", description: "for a paper or a report", to: "latex", language: "latex" },
  { label: "JSON", description: "for your own tools", to: "json", language: "json" },
];

export async function insertFormulas(connection: Connection, place: Place): Promise<void> {
  const { count, edit } = await connection.request("insert", place);
  await connection.apply(edit);
  if (edit) vscode.window.setStatusBarMessage(`Inserted ${plural(count, "formula")}`, 5000);
  else void vscode.window.showInformationMessage("There is no formula to insert or update.");
}

export async function exportFormulas(
  connection: Connection,
  document: vscode.TextDocument,
): Promise<void> {
  const target = await vscode.window.showQuickPick(TARGETS, {
    title: "ClarifySTL: export",
    placeHolder: "For which tool?",
  });
  if (!target) return;
  const { text, count, omitted } = await connection.request("export", {
    uri: document.uri.toString(),
    to: target.to,
  });
  const exported = await vscode.workspace.openTextDocument({
    content: text,
    language: target.language,
  });
  await vscode.window.showTextDocument(exported);
  if (omitted.length) {
    const labels = omitted.map(({ label }) => label).join(", ");
    void vscode.window.showWarningMessage(
      plain(`Exported ${count}, left out ${omitted.length}: ${labels}. The file says why.`),
    );
  }
}
