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
const OUTCOMES = ["edited", "defined", "back", "skip", "cancel"] as const;
export type Outcome = (typeof OUTCOMES)[number];
/** An option's step is to confirm it. */
type Step = "type" | "choices" | "waive" | "define" | Option;

function isOutcome(next: Step | Outcome): next is Outcome {
  return OUTCOMES.some((outcome) => outcome === next);
}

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
): Promise<"edited" | Move> {
  for (;;) {
    const answered = await typeAnswer(connection, question, frame, { chosen });
    if (typeof answered === "string") return answered;
    const reach = await pickReach(connection, question, frame, answered);
    if (typeof reach !== "string") {
      await connection.apply(reach.edit);
      return "edited";
    }
    if (reach !== "back") return reach;
    chosen = { ...answered.rewrite, label: answered.answer };
  }
}

async function defineStep(
  connection: Connection,
  question: Question,
  frame: Frame,
): Promise<"defined" | Move> {
  const answered = await typeAnswer(connection, question, frame, { define: true });
  if (typeof answered === "string") return answered;
  const params = { ...question.ref, answer: answered.answer, define: true, final: true };
  const reply = await connection.request("answer", params);
  if (!reply.ok) throw new Error(reply.reason);
  if (reply.saved) void vscode.window.showInformationMessage(plain(reply.saved));
  return "defined";
}

async function converse(
  connection: Connection,
  question: FullQuestion,
  frame: Frame,
): Promise<Outcome> {
  // An option rewrites one sentence, so it is no answer for a section or a file.
  const hasOptions = question.options.length > 0 && !question.ref.scope;
  const first = hasOptions && question.kind === "ambiguous" ? "choices" : "type";
  const whileTyping: Move[] = ["waive"];
  if (question.definable) whileTyping.unshift("define");
  if (hasOptions && first === "type") whileTyping.unshift("choices");

  const take = (step: Step): Promise<Step | Outcome> => {
    const moves = step === first ? frame.moves : ["back" as const, ...frame.moves];
    if (step === "waive") return waiveStep(connection, question, ["back"]);
    if (step === "define") return defineStep(connection, question, { ...frame, moves: ["back"] });
    if (step === "choices") return pickOption(connection, question, { ...frame, moves });
    const chosen = step === "type" ? undefined : step;
    return answerStep(
      connection,
      question,
      { ...frame, moves: [...moves, ...whileTyping] },
      chosen,
    );
  };
  for (let step: Step = first; ;) {
    const next: Step | Outcome = await take(step);
    if (next === "back" && step !== first) step = first;
    else if (isOutcome(next)) return next;
    else step = next;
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
  const title = `${question.label}${walk ? ` (${walk.progress})` : ""}: ${question.question}`;
  try {
    return await converse(connection, question, { title, moves: walk?.moves ?? [] });
  } finally {
    mark.dispose();
  }
}

export async function waive(connection: Connection, ref: Reference): Promise<void> {
  await waiveStep(connection, await fetchQuestion(connection, ref), []);
}
