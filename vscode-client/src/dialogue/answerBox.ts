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
const BOX_WIDTH = 80; // characters, roughly
const { Info, Warning } = vscode.InputBoxValidationSeverity;

/** The box has no line breaks, but it moves text that cannot be broken to the next line whole. */
function inOnePiece(formula: string): string {
  const joined = formula.replaceAll("->", "-\u2060>");
  return formula.length > BOX_WIDTH ? joined : joined.replaceAll(" ", "\u00a0");
}

function preview(
  { rewrite, stl, readBack, count = 1 }: Rewrite,
  question: Question,
  define: boolean,
): string {
  const others = count > 1 ? ` The same goes for ${plural(count - 1, "more requirement")}.` : "";
  const what = define
    ? `Enter defines “${question.term}” for the whole project.`
    : `Enter accepts: “${rewrite}”${others}`;
  if (!stl) return what;

  // The list of readings cuts a long read-back short.
  const meaning = question.kind === "ambiguous" && readBack ? ` It means: ${readBack}` : "";
  return `${what}${meaning} ${inOnePiece(`STL: ${stl}`)}`;
}

/**
 * With `chosen`, the box opens on that option, for the user to confirm or change. With `define`,
 * the answer is tried as a definition of the phrase.
 */
export function typeAnswer(
  connection: Connection,
  question: Question,
  frame: Frame,
  { chosen, define = false }: { chosen?: Option; define?: boolean },
): Promise<Answered | Move> {
  const box = frame.box.input();
  const skippable = frame.moves.includes("skip");
  box.prompt = plain(question.text);
  const wanted = define ? `What “${question.term}” means in this project` : "Your answer";
  box.placeholder = skippable ? `${wanted}, or just Enter to skip` : wanted;
  let shown: Answered | undefined;
  let pause: NodeJS.Timeout | undefined;
  let request = new vscode.CancellationTokenSource();

  const display = (answered: Answered) => {
    shown = answered;
    box.validationMessage = {
      message: plain(preview(answered.rewrite, question, define)),
      severity: Info,
    };
  };
  const forget = () => {
    clearTimeout(pause);
    request.cancel();
    shown = undefined;
    box.busy = false;
  };
  // Only a final answer may go to an LLM. A final definition would be saved unseen.
  const check = async (final: boolean) => {
    forget();
    const { token } = (request = new vscode.CancellationTokenSource());
    const answer = box.value;
    box.busy = final;
    try {
      const params = { ...question.ref, answer, define, final };
      const reply = await connection.request("answer", params, token);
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
  return show<Answered>(box, frame, (finish, fail) => {
    const follow = (value: string) => {
      if (value === shown?.answer) return;
      forget();
      if (value.trim()) pause = setTimeout(() => void check(false).catch(fail), TYPING_PAUSE_MS);
      else box.validationMessage = undefined;
    };
    follow(box.value); // what was typed ahead
    return [
      box.onDidChangeValue(follow),
      box.onDidAccept(() => {
        if (shown) finish(shown);
        else if (box.value.trim()) check(!define).catch(fail);
        else if (skippable) finish("skip");
      }),
      new vscode.Disposable(forget),
    ];
  });
}
