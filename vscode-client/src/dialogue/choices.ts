/** Picking one of the readings, or of the ready answers. */
import * as vscode from "vscode";
import type { FullQuestion, Option } from "../protocol";
import type { Connection } from "../server/connection";
import { plain, toldApart } from "../text";
import { type Choice, type Frame, type Move, pick, ROW_WIDTH, waiverTitle } from "./steps";

/** Asks whether example traces are acceptable, until one reading is left. */
async function decideByExample(
  connection: Connection,
  question: FullQuestion,
): Promise<Option | undefined> {
  let trace = question.trace;
  while (trace) {
    const reply = await vscode.window.showInformationMessage(
      plain(question.label),
      { modal: true, detail: plain(trace.question) },
      "Acceptable",
      "Not acceptable",
    );
    if (!reply) return undefined;
    const among = reply === "Acceptable" ? trace.yes : trace.no;
    if (among.length === 1) return question.options.find((_, index) => index === among[0]);
    trace = (await connection.request("question", { ...question.ref, among })).trace;
  }
  void vscode.window.showInformationMessage("No example tells the remaining readings apart.");
  return undefined;
}

export async function pickOption(
  connection: Connection,
  question: FullQuestion,
  frame: Frame,
): Promise<Option | "type" | Move> {
  const column = (text: (option: Option) => string) =>
    toldApart(question.options.map(text), ROW_WIDTH).map(plain);
  const labels = column(({ label }) => label);
  const details = column(({ readBack, rewrite }) => readBack ?? rewrite);
  const items: Choice<Option | "type" | "example">[] = question.options.map((option, index) => ({
    label: labels[index] ?? "",
    detail: details[index],
    result: option,
  }));
  items.push({ label: "", kind: vscode.QuickPickItemKind.Separator });
  if (question.trace) items.push({ label: "$(pulse) Decide by an example…", result: "example" });
  items.push({ label: "$(edit) Type another answer…", result: "type" });
  items.push({ label: `$(pass) ${waiverTitle(question)}…`, result: "waive" });
  // First, so that Enter skips here as it does in every other step of a walk.
  if (frame.moves.includes("skip") && question.kind === "ambiguous")
    items.unshift({ label: "$(debug-step-over) Skip", result: "skip" });
  for (;;) {
    const picked = await pick(frame, question.text, items);
    if (picked !== "example") return picked;
    const option = await decideByExample(connection, question);
    if (option) return option;
  }
}
