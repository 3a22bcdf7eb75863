/** The input box for an answer. Enter accepts only a rewrite that is already on the screen. */
import * as vscode from "vscode";
import type { Option, Question, Rewrite } from "../protocol";
import type { Connection } from "../server/connection";
import { plain } from "../text";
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
  { rewrite, stl, readBack, proposed }: Rewrite,
  question: Question,
  define: boolean,
  key: string,
): string {
  const what = define
    ? `${key} defines “${question.term}” for the whole project.`
    : `${key} accepts: “${rewrite}”`;
  if (!stl) return what;

  // The list of readings cuts a long read-back short.
  const meaning = question.kind === "ambiguous" && readBack ? ` It means: ${readBack}` : "";
  const doubt = proposed ? " Its formula is only a proposal, for you to accept or correct." : "";
  return `${what}${doubt}${meaning} ${inOnePiece(`STL: ${stl}`)}`;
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

  const display = (answered: Answered, key = "Enter") => {
    shown = answered;
    box.validationMessage = {
      message: plain(preview(answered.rewrite, question, define, key)),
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
  const check = async (entered: boolean) => {
    const final = entered && !define;
    forget();
    const { token } = (request = new vscode.CancellationTokenSource());
    const answer = box.value;
    box.busy = final;
    try {
      const params = { ...question.ref, scope: undefined, answer, define, final };
      const reply = await connection.request("answer", params, token);
      if (token.isCancellationRequested) return;
      box.busy = false;
      if (reply.ok) display({ answer, rewrite: reply }, entered ? "Enter once more" : "Enter");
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
        else if (box.value.trim()) check(true).catch(fail);
        else if (skippable) finish("skip");
      }),
      new vscode.Disposable(forget),
    ];
  });
}
