/** The input box for an answer. Enter accepts only a rewrite that is already on the screen. */
import * as vscode from "vscode";
import type { Option, Question, Rewrite } from "../protocol";
import type { Connection } from "../server/connection";
import { plain, plural } from "../text";
import { type Frame, type Move, show } from "./steps";

export interface Answered {
  answer: string;
  rewrite: Rewrite;
}

const TYPING_PAUSE_MS = 120;
const { Info, Warning } = vscode.InputBoxValidationSeverity;

function preview({ rewrite, stl, count = 1 }: Rewrite): vscode.InputBoxValidationMessage {
  const others = count > 1 ? ` and ${plural(count - 1, "more requirement")}` : "";
  // The box has no line breaks, but it moves an unbreakable formula to a line of its own.
  const formula = stl ? ` STL: ${stl}`.replace(/(?<=.) /g, "\u00a0") : "";
  return { message: plain(`Enter rewrites it as “${rewrite}”${others}${formula}`), severity: Info };
}

/** With `chosen`, the box opens on that option, for the user to confirm or change. */
export function typeAnswer(
  connection: Connection,
  question: Question,
  frame: Frame,
  chosen?: Option,
): Promise<Answered | Move> {
  const box = vscode.window.createInputBox();
  const skippable = frame.moves.includes("skip");
  box.prompt = plain(question.question);
  box.placeholder = skippable ? "Your answer, or just Enter to skip" : "Your answer";
  let shown: Answered | undefined;
  let pause: NodeJS.Timeout | undefined;
  let request = new vscode.CancellationTokenSource();

  const display = (answered: Answered) => {
    shown = answered;
    box.validationMessage = preview(answered.rewrite);
  };
  const forget = () => {
    clearTimeout(pause);
    request.cancel();
    shown = undefined;
    box.busy = false;
  };
  // Only a final answer may go to an LLM.
  const check = async (final: boolean) => {
    forget();
    const { token } = (request = new vscode.CancellationTokenSource());
    const answer = box.value;
    box.busy = final;
    try {
      const reply = await connection.request("answer", { ...question.ref, answer, final }, token);
      if (token.isCancellationRequested) return;
      box.busy = false;
      if (reply.ok) display({ answer, rewrite: reply });
      else box.validationMessage = { message: plain(reply.reason), severity: Warning };
    } catch (error) {
      if (!token.isCancellationRequested) throw error;
    }
  };

  if (chosen) {
    box.value = chosen.label;
    display({ answer: chosen.label, rewrite: chosen });
  }
  return show<Answered>(box, question, frame, (finish, fail) => {
    box.onDidChangeValue((value) => {
      if (value === shown?.answer) return;
      forget();
      if (value.trim()) pause = setTimeout(() => void check(false).catch(fail), TYPING_PAUSE_MS);
      else box.validationMessage = undefined;
    });
    box.onDidAccept(() => {
      if (shown) finish(shown);
      else if (box.value.trim()) check(true).catch(fail);
      else if (skippable) finish("skip");
    });
  }).finally(forget);
}
