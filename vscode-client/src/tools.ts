/** The commands that put the formulas to work: insert, export and verify. */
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

export async function verify(connection: Connection, document: vscode.TextDocument): Promise<void> {
  const [log] =
    (await vscode.window.showOpenDialog({
      title: "The log to verify against",
      openLabel: "Verify",
      defaultUri: document.isUntitled ? undefined : vscode.Uri.joinPath(document.uri, ".."),
      filters: { Logs: ["csv", "tsv", "txt", "parquet"], "All files": ["*"] },
    })) ?? [];
  if (!log) return;
  const { requirements, summary } = await connection.request("verify", {
    uri: document.uri.toString(),
    log: log.fsPath,
  });
  const verdicts = requirements.map(({ verdict }) => verdict);
  if (verdicts.includes("pass") && !verdicts.includes("fail"))
    void vscode.window.showInformationMessage(plain(summary));
  else void vscode.window.showWarningMessage(plain(summary));
}

export async function clearVerdicts(
  connection: Connection,
  document: vscode.TextDocument,
): Promise<void> {
  await connection.request("verify", { uri: document.uri.toString(), log: null });
}
