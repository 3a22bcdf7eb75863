/** "Clarify Document": every open question in turn, then the formulas. */
import * as vscode from "vscode";
import type { Question } from "../protocol";
import type { Connection } from "../server/connection";
import { difference, plural } from "../text";
import { insertFormulas } from "../tools";
import { ask } from "./ask";

interface Visit {
  key: string;
  before: string;
  after: string;
}

/** A reference dies with each edit, so a skipped question is known by its words. */
function keyed(questions: Question[]): Map<string, Question> {
  const found = new Map<string, Question>();
  for (const question of questions) {
    let key = JSON.stringify([question.text, question.code, question.phrase]);
    while (found.has(key)) key += "+";
    found.set(key, question);
  }
  return found;
}

async function takeBack(document: vscode.TextDocument, { before, after }: Visit): Promise<void> {
  if (before === after) return;
  if (document.getText() !== after) {
    throw new Error("The document was edited after that answer. Use Undo to take it back.");
  }
  const { start, end, text } = difference(after, before);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    new vscode.Range(document.positionAt(start), document.positionAt(end)),
    text,
  );
  await vscode.workspace.applyEdit(edit);
}

/** Resolves to true if the user wants to go back to the last question. */
async function offerFormulas(
  connection: Connection,
  uri: string,
  left: number,
  insertable: number,
  canGoBack: boolean,
): Promise<boolean> {
  const state = left ? `${plural(left, "question")} skipped` : "No open questions";
  if (!insertable) {
    void vscode.window.showInformationMessage(`${state}, and no formula to insert.`);
    return false;
  }
  const [insert, back] = [
    `$(insert) Insert ${plural(insertable, "formula")}`,
    "$(arrow-left) Back",
  ];
  const picked = await vscode.window.showQuickPick(
    [insert, "$(close) Not now", ...(canGoBack ? [back] : [])],
    {
      title: state,
      placeHolder: "Write each formula beside its requirement?",
      ignoreFocusOut: true,
    },
  );
  if (picked === insert) await insertFormulas(connection, { uri });
  return picked === back;
}

export async function clarifyDocument(
  connection: Connection,
  document: vscode.TextDocument,
): Promise<void> {
  const uri = document.uri.toString();
  const skipped = new Set<string>();
  let history: Visit[] = [];
  let done = 0;
  for (;;) {
    const { questions, insertable } = await connection.request("questions", { uri });
    const waiting = [...keyed(questions)].filter(([key]) => !skipped.has(key));
    if (waiting[0]) {
      const [key, { ref }] = waiting[0];
      const before = document.getText();
      const outcome = await ask(connection, ref, {
        progress: `${done + 1} of ${done + waiting.length}`,
        moves: history.length ? ["back", "skip"] : ["skip"],
      });
      if (outcome === "cancel") return;
      if (outcome !== "back") {
        done++;
        if (outcome === "skip") skipped.add(key);
        // Going back cannot take a definition out of the glossary.
        if (outcome === "defined") history = [];
        else history.push({ key, before, after: outcome === "skip" ? before : document.getText() });
        continue;
      }
    } else if (
      !(await offerFormulas(connection, uri, questions.length, insertable, history.length > 0))
    ) {
      return;
    }
    const last = history.pop();
    if (!last) return;
    done--;
    skipped.delete(last.key);
    await takeBack(document, last);
  }
}
