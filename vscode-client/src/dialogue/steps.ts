/** What the input boxes and quick picks of the dialogue have in common. */
import * as vscode from "vscode";
import type { Question } from "../protocol";
import { plain } from "../text";

/** The ways to leave a step without answering it. */
export type Move = "back" | "skip" | "waive" | "choices" | "define" | "cancel";

export interface Frame {
  title: string;
  moves: Move[];
}

export function waiverTitle(question: Question): string {
  return `Not ${question.kind}`;
}

function buttonFor(move: Move, question: Question): vscode.QuickInputButton {
  const button = (icon: string, tooltip: string) => ({
    iconPath: new vscode.ThemeIcon(icon),
    tooltip,
  });
  if (move === "back") return vscode.QuickInputButtons.Back;
  if (move === "skip") return button("debug-step-over", "Skip");
  if (move === "choices") return button("list-unordered", "Suggested answers");
  if (move === "define") return button("book", "Define it in the glossary instead");
  return button("pass", waiverTitle(question));
}

/** Shows the input until `listen` gives a result or fails, or the user makes a move. */
export async function show<T>(
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>,
  question: Question,
  { title, moves }: Frame,
  listen: (finish: (result: T | Move) => void, fail: (error: unknown) => void) => void,
): Promise<T | Move> {
  const buttons = new Map(moves.map((move) => [buttonFor(move, question), move]));
  input.title = plain(title);
  input.buttons = [...buttons.keys()];
  input.ignoreFocusOut = true; // the answer is often looked up in another window
  try {
    return await new Promise<T | Move>((resolve, reject) => {
      input.onDidTriggerButton((button) => resolve(buttons.get(button) ?? "cancel"));
      input.onDidHide(() => resolve("cancel"));
      listen(resolve, reject);
      input.show();
    });
  } finally {
    input.dispose();
  }
}

export type Choice<T> = vscode.QuickPickItem & { result?: T | Move };

export function pick<T>(
  question: Question,
  frame: Frame,
  placeholder: string,
  items: Choice<T>[],
): Promise<T | Move> {
  const list = vscode.window.createQuickPick<Choice<T>>();
  list.placeholder = placeholder;
  list.items = items;
  return show<T>(list, question, frame, (finish) => {
    list.onDidAccept(() => {
      const result = list.selectedItems[0]?.result;
      if (result !== undefined) finish(result);
    });
  });
}
