/** Goes through a document's questions and proposals, and then says what is left. */
import * as vscode from "vscode";
import { reveal } from "../editors";
import type { Agenda, Proposal, Question, Waiting } from "../protocol";
import type { Connection } from "../server/connection";
import { difference, plain, plural } from "../text";
import { insertFormulas } from "../tools";
import { askIn } from "./ask";
import { type Box, withBox } from "./box";
import { offerProposal } from "./proposals";
import { type Choice, type Move, pick } from "./steps";

type Item = Question | Proposal;
/** Where the walk ends in the panel: at a form, or at what is stale. */
interface Onward {
  to: Waiting;
  form: boolean;
}

interface Visit {
  key: string;
  before: string;
  after: string;
  term?: string; // that was defined
}

/** A reference dies with each edit, so what was skipped is known by its words. */
function keyed({ questions, proposals }: Agenda): Map<string, Item> {
  const items = [...questions, ...proposals].sort((a, b) => a.ref.requirement - b.ref.requirement);
  const found = new Map<string, Item>();
  for (const item of items) {
    let key = JSON.stringify("code" in item ? [item.text, item.code, item.phrase] : [item.text]);
    while (found.has(key)) key += "+";
    found.set(key, item);
  }
  return found;
}

async function takeBack(
  connection: Connection,
  document: vscode.TextDocument,
  { before, after, term }: Visit,
): Promise<void> {
  if (term) await connection.request("undefine", { uri: document.uri.toString(), term });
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

function whatIsLeft({ questions, proposals, unread, stale }: Agenda): string {
  const left = [
    questions.length && `${plural(questions.length, "question")} skipped`,
    proposals.length && `${plural(proposals.length, "proposal")} skipped`,
    unread.length && `${unread.length} unread`,
    stale.length && `${stale.length} stale`,
  ];
  return left.filter(Boolean).join(", ") || "No open questions";
}

async function conclude(
  box: Box,
  agenda: Agenda,
  canGoBack: boolean,
): Promise<"insert" | Onward | Move> {
  const [title, [unread], [stale]] = [whatIsLeft(agenda), agenda.unread, agenda.stale];
  const items: Choice<"insert" | Onward>[] = [];
  if (agenda.insertable) {
    const label = `$(insert) Insert ${plural(agenda.insertable, "formula")}`;
    items.push({ label, result: "insert" });
  }
  if (unread) {
    const label = `$(edit) Say ${plain(unread.label)} in parts…`;
    items.push({ label, description: "unread", result: { to: unread, form: true } });
  }
  if (stale) {
    const label = `$(history) Go to ${plain(stale.label)}`;
    items.push({ label, description: "stale", result: { to: stale, form: false } });
  }
  if (!items.length) {
    void vscode.window.showInformationMessage(`${title}, and no formula to insert.`);
    return "cancel";
  }
  items.push({ label: "$(close) Not now", result: "cancel" });
  if (canGoBack) items.push({ label: "$(arrow-left) Back", result: "back" });
  return pick({ box, title, moves: [] }, "What next?", items);
}

async function walk(
  connection: Connection,
  document: vscode.TextDocument,
  box: Box,
): Promise<"insert" | Onward | Move> {
  const uri = document.uri.toString();
  const skipped = new Set<string>();
  const history: Visit[] = [];
  for (;;) {
    const agenda = await connection.request("questions", { uri });
    const waiting = [...keyed(agenda)].filter(([key]) => !skipped.has(key));
    if (waiting[0]) {
      const [key, item] = waiting[0];
      const before = document.getText();
      const progress = `${history.length + 1} of ${history.length + waiting.length}`;
      const moves: Move[] = history.length ? ["back", "skip"] : ["skip"];
      const title = `${item.label} (${progress}): Is this what it means?`;
      const outcome = await ("code" in item
        ? askIn(box, connection, item.ref, { progress, moves })
        : offerProposal(connection, item, { box, title, moves }));
      if (outcome === "cancel") return outcome;
      if (outcome === "correct") return { to: item, form: true };
      if (outcome !== "back") {
        if (outcome === "skip") skipped.add(key);
        const after = outcome === "edited" ? document.getText() : before;
        const term = outcome === "defined" && "term" in item ? item.term : undefined;
        history.push({ key, before, after, term });
        continue;
      }
    } else {
      const next = await conclude(box, agenda, history.length > 0);
      if (next !== "back") return next;
    }
    const last = history.pop();
    if (!last) return "cancel";
    skipped.delete(last.key);
    await takeBack(connection, document, last);
  }
}

export async function clarifyDocument(
  connection: Connection,
  document: vscode.TextDocument,
): Promise<void> {
  const uri = document.uri.toString();
  const next = await withBox((box) => walk(connection, document, box));
  if (next === "insert") await insertFormulas(connection, { uri });
  else if (typeof next === "string") return;
  else if (!next.form) await reveal(uri, next.to.range);
  else
    await vscode.commands.executeCommand("clarifystl.showForm", {
      uri,
      position: next.to.range.start,
    });
}
