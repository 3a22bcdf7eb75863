/**
 * The one box of a dialogue. It stays open from step to step, or the keys that are pressed in
 * between would be typed into the document.
 */
import * as vscode from "vscode";
import { plain } from "../text";

type Input = vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>;
export type Listen<T> = (
  finish: (result: T) => void,
  fail: (error: unknown) => void,
) => vscode.Disposable[];

export class Box implements vscode.Disposable {
  private shown: Input | undefined;
  private dismissed = false;

  get isOpen(): boolean {
    return this.shown !== undefined && !this.dismissed;
  }

  /** It holds what was typed since the last step ended. */
  input(): vscode.InputBox {
    if (this.shown && !("items" in this.shown)) return this.shown;
    const box = vscode.window.createInputBox();
    box.value = this.shown?.value ?? "";
    return box;
  }

  /** Shows the input until `listen` gives a result or fails, or a button is pressed. */
  async show<T>(
    input: Input,
    title: string,
    buttons: Map<vscode.QuickInputButton, T>,
    listen: Listen<T>,
  ): Promise<T | "cancel"> {
    if (this.dismissed) {
      input.dispose();
      return "cancel";
    }
    input.title = plain(title);
    input.buttons = [...buttons.keys()];
    input.ignoreFocusOut = true; // the answer is often looked up in another window
    input.busy = false;
    let listeners: vscode.Disposable[] = [];
    try {
      return await new Promise<T | "cancel">((resolve, reject) => {
        listeners = [
          input.onDidTriggerButton((button) => resolve(buttons.get(button) ?? "cancel")),
          input.onDidHide(() => resolve("cancel")),
          ...listen(resolve, reject),
        ];
        this.replaceWith(input);
      });
    } finally {
      vscode.Disposable.from(...listeners).dispose();
      this.idle(input);
    }
  }

  dispose(): void {
    this.dismissed = true;
    this.shown?.dispose();
  }

  private replaceWith(input: Input): void {
    const old = this.shown;
    if (input === old) return;
    this.shown = input;
    input.onDidHide(() => (this.dismissed ||= this.shown === input));
    input.show();
    old?.dispose();
  }

  /** The old step must not stay on the screen, where it would seem to be asked again. */
  private idle(input: Input): void {
    input.title = "One moment…";
    input.placeholder = "";
    input.value = "";
    input.buttons = [];
    input.busy = true;
    if ("items" in input) input.items = [];
    else input.prompt = input.validationMessage = undefined;
  }
}

export async function withBox<T>(converse: (box: Box) => Promise<T>): Promise<T> {
  const box = new Box();
  try {
    return await converse(box);
  } finally {
    box.dispose();
  }
}
