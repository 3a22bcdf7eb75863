/** What the input boxes and quick picks of the dialogue have in common. */
import * as vscode from "vscode";
import type { Question } from "../protocol";
import { plain, wrapped } from "../text";
import type { Box, Listen } from "./box";

/** The ways to leave a step without answering it. */
export type Move = "back" | "skip" | "waive" | "choices" | "define" | "correct" | "cancel";

/** What the user has chosen for the rest of a walk. */
export interface Habits {
  alone: boolean; // an answer is for its own requirement, with no question about that
}

export interface Frame {
  box: Box;
  title: string;
  moves: Move[];
  question?: Question;
  habits?: Habits;
}

export const ROW_WIDTH = 70; // characters, roughly, that fit beside a heading

export function waiverTitle(question?: Question): string {
  return `Not ${question?.kind ?? "vague"}`;
}

function buttonFor(move: Move, question?: Question): vscode.QuickInputButton {
  const button = (icon: string, tooltip: string) => ({
    iconPath: new vscode.ThemeIcon(icon),
    tooltip,
  });
  if (move === "back") return vscode.QuickInputButtons.Back;
  if (move === "skip") return button("debug-step-over", "Skip");
  if (move === "choices") return button("list-unordered", "Suggested answers");
  if (move === "define") return button("book", "Define it for the whole project instead");
  if (move === "correct") return button("edit", "Misread: say it in parts");
  return button("pass", waiverTitle(question));
}

/** Shows the input until `listen` gives a result or fails, or the user makes a move. */
export function show<T>(
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>,
  { box, title, moves, question }: Frame,
  listen: Listen<T | Move>,
): Promise<T | Move> {
  const buttons = new Map(moves.map((move) => [buttonFor(move, question), move]));
  return box.show<T | Move>(input, title, buttons, listen);
}

export type Choice<T> = vscode.QuickPickItem & { result?: T | Move };

/** Rows that only inform. A list cuts a long row short, so the texts are wrapped. */
export function rows(heading: string, texts: string[]): Choice<never>[] {
  const lines = texts.flatMap((text) => wrapped(text, ROW_WIDTH));
  if (!lines.length) return [];
  return [
    { label: heading, kind: vscode.QuickPickItemKind.Separator },
    ...lines.map((line) => ({ label: plain(line), alwaysShow: true })),
  ];
}

export function pick<T>(frame: Frame, placeholder: string, items: Choice<T>[]): Promise<T | Move> {
  const list = vscode.window.createQuickPick<Choice<T>>();
  list.placeholder = placeholder;
  list.items = items;
  return show<T>(list, frame, (finish) => [
    list.onDidAccept(() => {
      const result = list.selectedItems[0]?.result;
      if (result !== undefined) finish(result);
    }),
  ]);
}

/** A list with check boxes, of which the `picked` ones start ticked. */
export function tick<T extends vscode.QuickPickItem>(
  frame: Frame,
  placeholder: string,
  items: T[],
): Promise<readonly T[] | Move> {
  const list = vscode.window.createQuickPick<T>();
  list.placeholder = placeholder;
  list.canSelectMany = true;
  list.items = items;
  list.selectedItems = items.filter(({ picked }) => picked);
  return show<readonly T[]>(list, frame, (finish) => [
    list.onDidAccept(() => finish(list.selectedItems)),
  ]);
}

/** Resolves to what was typed, which is wrapped so that it cannot pass for a move. */
export function line(
  frame: Frame,
  { prompt, placeholder, value }: { prompt: string; placeholder: string; value?: string },
): Promise<{ typed: string } | Move> {
  const input = frame.box.input();
  input.prompt = plain(prompt);
  input.placeholder = placeholder;
  if (value) input.value = value;
  return show<{ typed: string }>(input, frame, (finish) => [
    input.onDidAccept(() => finish({ typed: input.value })),
  ]);
}
