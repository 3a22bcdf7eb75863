/** An answer for the whole project: what else it changes is shown first, and it can be undone. */
import * as vscode from "vscode";
import type { Question } from "../protocol";
import type { Connection } from "../server/connection";
import { messageOf, plain, plural } from "../text";
import { typeAnswer } from "./answerBox";
import { type Choice, type Frame, type Move, pick } from "./steps";

async function offerUndo(connection: Connection, question: Question, saved: string): Promise<void> {
  if (!(await vscode.window.showInformationMessage(plain(saved), "Undo"))) return;
  await connection
    .request("undefine", { uri: question.ref.uri, term: question.term })
    .catch((error: unknown) => vscode.window.showErrorMessage(plain(messageOf(error))));
}

export async function defineStep(
  connection: Connection,
  question: Question,
  frame: Frame,
): Promise<"defined" | Move> {
  const answered = await typeAnswer(connection, question, frame, { define: true });
  if (typeof answered === "string") return answered;
  const params = { ...question.ref, answer: answered.answer, define: true };
  const reach = await connection.request("answer", { ...params, reach: true });
  if (!reach.ok) throw new Error(reach.reason);
  const { affected = [], file = "" } = reach;
  if (affected.length) {
    const near = (path: string) => vscode.workspace.asRelativePath(path);
    const items: Choice<"define">[] = [
      { label: `$(book) Define it in ${plain(near(file))}`, result: "define" },
      { label: "It also changes", kind: vscode.QuickPickItemKind.Separator },
      ...affected.map(({ label, path, text, stl }) => ({
        label: plain(`${label} (${near(path)})`),
        description: plain(stl ?? ""),
        detail: plain(text),
      })),
    ];
    const others = plural(affected.length, "other requirement");
    const picked = await pick(
      frame,
      `“${question.term}” as ${answered.answer} changes ${others}`,
      items,
    );
    if (picked !== "define") return picked;
  }
  const reply = await connection.request("answer", { ...params, final: true });
  if (!reply.ok) throw new Error(reply.reason);
  if (reply.saved) void offerUndo(connection, question, reply.saved);
  return "defined";
}
