/** Goes through a document's questions and proposals, and then says what is left. */
import * as vscode from "vscode";
import { reveal } from "../editors";
import type { Left } from "../panel/filling";
import type { Agenda, Place, Proposal, Question, Waiting } from "../protocol";
import type { Connection } from "../server/connection";
import { difference, plain, plural } from "../text";
import { insertFormulas } from "../tools";
import { askIn } from "./ask";
import { type Box, withBox } from "./box";
import { offerProposal } from "./proposals";
import { type Choice, type Habits, type Move, pick } from "./steps";

type Item = Question | Proposal;
/** Where the walk leaves its box: for a form, after which it goes on, or for what is stale. */
interface Onward {
  to: Waiting;
  form: boolean;
}

interface Visit {
  key: string;
  before: string;
  after: string;
  term?: string; // that was defined
  habits: Habits; // as they were before it
}

interface Trail {
  skipped: Set<string>;
  history: Visit[];
  habits: Habits;
}

/** A reference dies with each edit, and a question outlives an answer to its neighbour. */
function keyOf(item: Waiting | Question): string {
  const what = "code" in item ? [item.code, item.phrase] : [item.text];
  return JSON.stringify([item.ref.requirement, ...what]);
}

function keyed({ questions, proposals }: Agenda): Map<string, Item> {
  const items = [...questions, ...proposals].sort((a, b) => a.ref.requirement - b.ref.requirement);
  const found = new Map<string, Item>();
  for (const item of items) {
    let key = keyOf(item);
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
  { skipped, history }: Trail,
): Promise<"insert" | Onward | Move> {
  const [title, [stale]] = [whatIsLeft(agenda), agenda.stale];
  const unread = agenda.unread.find((item) => !skipped.has(keyOf(item))) ?? agenda.unread[0];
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
  if (history.length) items.push({ label: "$(arrow-left) Back", result: "back" });
  return pick({ box, title, moves: [] }, "What next?", items);
}

async function walk(
  connection: Connection,
  document: vscode.TextDocument,
  box: Box,
  trail: Trail,
): Promise<"insert" | Onward | Move> {
  const uri = document.uri.toString();
  const { skipped, history } = trail;
  for (;;) {
    const agenda = await connection.request("questions", { uri });
    const waiting = [...keyed(agenda)].filter(([key]) => !skipped.has(key));
    if (waiting[0]) {
      const [key, item] = waiting[0];
      const [before, habits] = [document.getText(), { ...trail.habits }];
      const progress = `${history.length + 1} of ${history.length + waiting.length}`;
      const moves: Move[] = history.length ? ["back", "skip"] : ["skip"];
      const title = `${item.label} (${progress}): Is this what it means?`;
      const outcome = await ("code" in item
        ? askIn(box, connection, item.ref, { progress, moves, habits: trail.habits })
        : offerProposal(connection, item, { box, title, moves }));
      if (outcome === "cancel") return outcome;
      if (outcome === "correct") return { to: item, form: true };
      if (outcome !== "back") {
        if (outcome === "skip") skipped.add(key);
        const after = outcome === "edited" ? document.getText() : before;
        const term = outcome === "defined" && "term" in item ? item.term : undefined;
        history.push({ key, before, after, term, habits });
        continue;
      }
    } else {
      const next = await conclude(box, agenda, trail);
      if (next !== "back") return next;
    }
    const last = history.pop();
    if (!last) return "cancel";
    skipped.delete(last.key);
    trail.habits = last.habits;
    await takeBack(connection, document, last);
  }
}

/** `fillIn` shows the form at a place, and tells how the user left it. */
export async function clarifyDocument(
  connection: Connection,
  document: vscode.TextDocument,
  fillIn: (place: Required<Place>) => Promise<Left>,
): Promise<void> {
  const uri = document.uri.toString();
  const trail: Trail = { skipped: new Set(), history: [], habits: { alone: false } };
  for (;;) {
    const next = await withBox((box) => walk(connection, document, box, trail));
    if (next === "insert") return insertFormulas(connection, { uri });
    if (typeof next === "string") return;
    if (!next.form) {
      await reveal(uri, next.to.range);
      return;
    }
    const left = await fillIn({ uri, position: next.to.range.start });
    if (left === "abandoned") return;
    const [key, after] = [keyOf(next.to), document.getText()];
    if (left === "cancelled") trail.skipped.add(key);
    const before = left === "cancelled" ? after : left.before;
    trail.history.push({ key, before, after, habits: { ...trail.habits } });
  }
}
