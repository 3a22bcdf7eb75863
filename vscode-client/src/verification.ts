/** Verifying against logs: choosing them, picking what the server cannot know, and the report. */
import * as vscode from "vscode";
import type { Choice, Verified } from "./protocol";
import type { Connection } from "./server/connection";
import { plain } from "./text";

const LOGS = "csv tsv txt parquet mf4 mdf blf asc log mat ulg mcap bag db3".split(" ");
const DETAILS = "Show Details";

/** For each document, so that its report can be of the same logs. */
const lastLogs = new WeakMap<vscode.TextDocument, string[]>();

function beside(document: vscode.TextDocument, name = ""): vscode.Uri | undefined {
  return document.isUntitled ? undefined : vscode.Uri.joinPath(document.uri, "..", name);
}

async function chooseLogs(document: vscode.TextDocument, folder: boolean) {
  const chosen = await vscode.window.showOpenDialog({
    title: folder ? "The folder of logs, each of which is a run" : "The logs to verify against",
    openLabel: "Verify",
    defaultUri: beside(document),
    canSelectFiles: !folder,
    canSelectFolders: folder,
    canSelectMany: !folder,
    filters: folder ? undefined : { Logs: LOGS, "All files": ["*"] },
  });
  return chosen?.map(({ fsPath }) => fsPath);
}

/** Null leaves this one open, and undefined all that remain. */
async function pick(choice: Choice, document: vscode.TextDocument) {
  if (choice.setting === "dbc") {
    const files = await vscode.window.showOpenDialog({
      title: choice.question,
      defaultUri: beside(document),
      filters: { "CAN databases": ["dbc", "arxml", "kcd", "sym"] },
    });
    return files?.[0]?.fsPath;
  }
  // First, so that a habit of pressing Enter binds nothing.
  const none = { label: "Leave it open", description: "save nothing", value: null };
  const options = choice.options.map((value) => ({ label: value.replaceAll("$(", "$ ("), value }));
  const picked = await vscode.window.showQuickPick([none, ...options], {
    title: `ClarifySTL: ${choice.question}`,
    placeHolder: "The best match is first. Your pick is saved in the project's settings.",
    ignoreFocusOut: true,
  });
  return picked?.value;
}

async function verifyWithPicks(
  connection: Connection,
  document: vscode.TextDocument,
  log: string[],
): Promise<Verified> {
  const uri = document.uri.toString();
  const asked = new Set<string>();
  for (let asking = true; ;) {
    const verified = await connection.request("verify", { uri, log, offer: true });
    let saved = false;
    for (const choice of verified.choices ?? []) {
      if (!asking || asked.has(choice.question)) continue;
      asked.add(choice.question);
      const value = await pick(choice, document);
      asking = value !== undefined;
      if (!value) continue;
      const { setting, signal } = choice;
      await connection.request("bind", { uri, setting, signal, value });
      saved = true;
    }
    if (!saved) return verified;
  }
}

async function tell({ requirements, summary, errors = [], text }: Verified): Promise<void> {
  if (errors.length && !requirements.length) throw new Error(errors[0]);
  const doubtful = requirements.some(
    ({ verdict, proposed }) => proposed || verdict === "fail" || verdict === "inconclusive",
  );
  const fine = !doubtful && !errors.length && requirements.some((r) => r.verdict === "pass");
  const message = plain([summary, ...errors.slice(0, 1)].join(" "));
  const chosen = await (fine
    ? vscode.window.showInformationMessage(message, DETAILS)
    : vscode.window.showWarningMessage(message, DETAILS));
  if (!chosen) return;
  const details = await vscode.workspace.openTextDocument({ content: text, language: "log" });
  await vscode.window.showTextDocument(details);
}

export function verify({ folder }: { folder: boolean }) {
  return async (connection: Connection, document: vscode.TextDocument): Promise<void> => {
    const logs = await chooseLogs(document, folder);
    if (!logs?.length) return;
    lastLogs.set(document, logs);
    await tell(await verifyWithPicks(connection, document, logs));
  };
}

export async function clearVerdicts(
  connection: Connection,
  document: vscode.TextDocument,
): Promise<void> {
  lastLogs.delete(document);
  await connection.request("verify", { uri: document.uri.toString(), log: null });
}

export async function writeReport(
  connection: Connection,
  document: vscode.TextDocument,
): Promise<void> {
  const last = lastLogs.get(document);
  const sources = [
    ...(last
      ? [{ label: "The logs that were last verified", logs: () => Promise.resolve(last) }]
      : []),
    { label: "Choose logs…", logs: () => chooseLogs(document, false) },
    { label: "Choose a folder of logs…", logs: () => chooseLogs(document, true) },
    { label: "No logs", logs: () => Promise.resolve([]) },
  ];
  const source = await vscode.window.showQuickPick(sources, { title: "ClarifySTL: report" });
  const log = await source?.logs();
  if (!log) return;
  const output = await vscode.window.showSaveDialog({
    title: "Where to write the report",
    defaultUri: beside(document, "report.html"),
    filters: { "Web page": ["html"] },
  });
  if (!output) return;
  const params = { uri: document.uri.toString(), log, output: output.fsPath };
  const { summary, errors } = await connection.request("report", params);
  const message = plain(["Wrote the report.", summary, ...errors.slice(0, 1)].join(" "));
  if (await vscode.window.showInformationMessage(message, "Open"))
    await vscode.env.openExternal(output);
}
