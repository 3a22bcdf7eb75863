/** One question, from asking it to the edit. */
import * as vscode from "vscode";
import { reveal } from "../editors";
import type { FullQuestion, Option, Question, Reference } from "../protocol";
import type { Connection } from "../server/connection";
import { plain } from "../text";
import { typeAnswer } from "./answerBox";
import { pickOption, pickReach } from "./choices";
import { type Frame, type Move, show, waiverTitle } from "./steps";

/** "defined": the glossary has changed, and the document has not. */
export type Outcome = "edited" | "defined" | "back" | "skip" | "cancel";

async function fetchQuestion(connection: Connection, ref: Reference): Promise<FullQuestion> {
  const options = { location: vscode.ProgressLocation.Window, title: "ClarifySTL" };
  const question = await vscode.window.withProgress(options, () =>
    connection.request("question", ref),
  );
  return { ...question, ref };
}

async function waiveStep(
  connection: Connection,
  question: Question,
  moves: Move[],
): Promise<"edited" | Move> {
  const box = vscode.window.createInputBox();
  box.prompt = plain(
    `Why may “${question.phrase}” stay? The reason is noted under the requirement.`,
  );
  box.placeholder = "meant as written";
  const title = `${question.label}: ${waiverTitle(question).toLowerCase()}`;
  const typed = await show<{ reason: string }>(box, question, { title, moves }, (finish) => {
    box.onDidAccept(() => finish({ reason: box.value }));
  });
  if (typeof typed === "string") return typed;
  await connection.apply((await connection.request("waive", { ...question.ref, ...typed })).edit);
  return "edited";
}

async function answerStep(
  connection: Connection,
  question: Question,
  frame: Frame,
  chosen?: Option,
): Promise<"edited" | "defined" | Move> {
  for (;;) {
    const answered = await typeAnswer(connection, question, frame, chosen);
    if (typeof answered === "string") return answered;
    const reach = await pickReach(connection, question, frame, answered);
    if (reach === "back") {
      chosen = { ...answered.rewrite, label: answered.answer };
    } else if (reach === "define") {
      const params = { ...question.ref, answer: answered.answer, define: true, final: true };
      const reply = await connection.request("answer", params);
      if (!reply.ok) throw new Error(reply.reason);
      void vscode.window.showInformationMessage(plain(reply.saved ?? "The glossary is updated."));
      return "defined";
    } else if (typeof reach === "string") {
      return reach;
    } else {
      await connection.apply(reach.edit);
      return "edited";
    }
  }
}

async function converse(
  connection: Connection,
  question: FullQuestion,
  frame: Frame,
): Promise<Outcome> {
  // An option rewrites one sentence, so it is no answer for a section or a file.
  const hasOptions = question.options.length > 0 && !question.ref.scope;
  const first = hasOptions && question.kind === "ambiguous" ? "choices" : "type";
  let step: Option | "type" | "choices" | "waive" = first;
  for (;;) {
    const moves: Move[] = [
      ...new Set<Move>([...(step === first ? [] : ["back" as const]), ...frame.moves]),
    ];
    let next: Option | "type" | Outcome | Move;
    if (step === "waive") {
      next = await waiveStep(connection, question, ["back"]);
    } else if (step === "choices") {
      next = await pickOption(connection, question, { ...frame, moves });
    } else {
      if (hasOptions && first === "type") moves.push("choices");
      moves.push("waive");
      next = await answerStep(
        connection,
        question,
        { ...frame, moves },
        step === "type" ? undefined : step,
      );
    }
    if (next === "back" && step !== first) step = first;
    else if (typeof next !== "string" || next === "type" || next === "choices" || next === "waive")
      step = next;
    else return next;
  }
}

export async function ask(
  connection: Connection,
  ref: Reference,
  walk?: { progress: string; moves: Move[] },
): Promise<Outcome> {
  const question = await fetchQuestion(connection, ref);
  const editor = await reveal(ref.uri, question.range);
  const mark = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });
  const { start, end } = question.range;
  editor.setDecorations(mark, [
    new vscode.Range(start.line, start.character, end.line, end.character),
  ]);
  const title = `${question.label}: “${question.phrase}”${walk ? ` (${walk.progress})` : ""}`;
  try {
    return await converse(connection, question, { title, moves: walk?.moves ?? [] });
  } finally {
    mark.dispose();
  }
}

export async function waive(connection: Connection, ref: Reference): Promise<void> {
  await waiveStep(connection, await fetchQuestion(connection, ref), []);
}
