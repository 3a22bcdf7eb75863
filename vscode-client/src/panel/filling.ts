/** The form of one requirement while it is being filled in. */
import * as vscode from "vscode";
import { showDocument } from "../editors";
import type { Place, Tried } from "../protocol";
import type { Connection } from "../server/connection";
import { messageOf } from "../text";
import { result, traces, type Values } from "./form";

export interface FormMessage {
  type: "change" | "accept" | "cancel";
  turn: number;
  values: Values;
}

/** If it was accepted, with the document as it stood before. */
export type Left = { before: string } | "cancelled" | "abandoned";

const TYPING_PAUSE_MS = 150;

export class Filling {
  draft: Values | undefined;
  private shown: Tried | undefined;
  private pause: NodeJS.Timeout | undefined;
  private request = new vscode.CancellationTokenSource();

  constructor(
    private readonly connection: Connection,
    public place: Required<Place>,
    readonly text: string,
  ) {}

  take(message: FormMessage, webview: vscode.Webview, leave: (how: Left) => void): void {
    clearTimeout(this.pause);
    this.request.cancel();
    const { token } = (this.request = new vscode.CancellationTokenSource());
    const { type, turn, values } = message;
    this.draft = values;
    const show = (tried: Tried) => {
      if (token.isCancellationRequested) return;
      this.shown = tried;
      const parts = { result: result(tried).source, traces: traces(tried).source };
      void webview.postMessage({ turn, ok: tried.ok, ...parts });
    };
    const attempt = (traces: boolean) =>
      this.connection.request("form", { ...this.place, text: this.text, values, traces }, token);
    const work = async () => {
      if (type === "cancel") {
        await showDocument(this.place.uri);
        leave("cancelled");
        return;
      }
      const [seen, tried] = [this.shown, await attempt(false)];
      // Only what was on the screen is accepted: the glossary may have changed since.
      if (
        type === "accept" &&
        tried.ok &&
        seen?.ok &&
        seen.stl === tried.stl &&
        seen.wording === tried.wording
      ) {
        const before = (await showDocument(this.place.uri)).document.getText();
        await this.connection.apply(tried.edit);
        leave({ before });
        return;
      }
      show(tried);
      if (tried.ok && tried.stl !== null) show(await attempt(true));
    };
    const fail = (error: unknown) => show({ ok: false, reason: messageOf(error), wording: null });
    this.pause = setTimeout(() => void work().catch(fail), type === "change" ? TYPING_PAUSE_MS : 0);
  }
}
