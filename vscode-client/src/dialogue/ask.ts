/** One question, from asking it to the edit. */
import * as vscode from "vscode";
import { highlighting } from "../editors";
import type { FullQuestion, Option, Question, Reference } from "../protocol";
import type { Connection } from "../server/connection";
import { typeAnswer } from "./answerBox";
import { type Box, withBox } from "./box";
import { pickOption } from "./choices";
import { defineStep } from "./define";
import { pickReach } from "./reach";
import { type Frame, type Habits, line, type Move, waiverTitle } from "./steps";

/** "defined": the glossary has changed, and the document has not. */
const OUTCOMES = ["edited", "defined", "back", "skip", "correct", "cancel"] as const;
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
  box: Box,
  moves: Move[],
): Promise<"edited" | Move> {
  const title = `${question.label}: ${waiverTitle(question).toLowerCase()}`;
  const reason = await line(
    { box, title, moves },
    {
      prompt: `Why may “${question.phrase}” stay? The reason is noted under the requirement.`,
      placeholder: "meant as written",
    },
  );
  if (typeof reason === "string") return reason;
  const { edit } = await connection.request("waive", { ...question.ref, reason: reason.typed });
  await connection.apply(edit);
  return "edited";
}

async function answerStep(
  connection: Connection,
  question: FullQuestion,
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

async function converse(
  connection: Connection,
  question: FullQuestion,
  frame: Frame,
): Promise<Outcome> {
  // An option rewrites one sentence, so it is no answer for a section or a file.
  const hasOptions = question.options.length > 0 && !question.ref.scope;
  const first = hasOptions && question.kind === "ambiguous" ? "choices" : "type";
  const whileTyping: Move[] = ["waive", "correct"];
  if (question.definable) whileTyping.unshift("define");
  if (hasOptions && first === "type") whileTyping.unshift("choices");

  const take = (step: Step): Promise<Step | Outcome> => {
    const moves = step === first ? frame.moves : ["back" as const, ...frame.moves];
    if (step === "waive") return waiveStep(connection, question, frame.box, ["back"]);
    if (step === "define") return defineStep(connection, question, { ...frame, moves: ["back"] });
    if (step === "choices")
      return pickOption(connection, question, { ...frame, moves: [...moves, "correct"] });
    const chosen = step === "type" ? undefined : step;
    const title = chosen ? `${question.label}: Use this wording?` : frame.title;
    return answerStep(
      connection,
      question,
      { ...frame, title, moves: [...moves, ...whileTyping] },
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

export async function askIn(
  box: Box,
  connection: Connection,
  ref: Reference,
  walk?: { progress: string; moves: Move[]; habits: Habits },
): Promise<Outcome> {
  const question = await fetchQuestion(connection, ref);
  const title = `${question.label}${walk ? ` (${walk.progress})` : ""}: ${question.question}`;
  return highlighting(ref.uri, question.range, box.isOpen, () =>
    converse(connection, question, {
      box,
      title,
      question,
      moves: walk?.moves ?? [],
      habits: walk?.habits,
    }),
  );
}

export async function ask(connection: Connection, ref: Reference): Promise<void> {
  if ((await withBox((box) => askIn(box, connection, ref))) !== "correct") return;
  const { range } = await fetchQuestion(connection, ref);
  await vscode.commands.executeCommand("clarifystl.showForm", {
    uri: ref.uri,
    position: range.start,
  });
}

export async function waive(connection: Connection, ref: Reference): Promise<void> {
  const question = await fetchQuestion(connection, ref);
  await withBox((box) => waiveStep(connection, question, box, []));
}
