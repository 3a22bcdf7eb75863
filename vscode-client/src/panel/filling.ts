/** The form of one requirement while it is being filled in. */
import * as vscode from "vscode";
import { showDocument } from "../editors";
import type { Place, Tried } from "../protocol";
import type { Connection } from "../server/connection";
import { messageOf } from "../text";
import { result, traces, type Values } from "./form";

export interface FormMessage {
  type: "change" | "accept";
  turn: number;
  values: Values;
}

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

  /** `accepted` is called once the wording is in the document. */
  take(message: FormMessage, webview: vscode.Webview, accepted: () => void): void {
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
      const [seen, tried] = [this.shown, await attempt(false)];
      // Only what was on the screen is accepted: the glossary may have changed since.
      if (
        type === "accept" &&
        tried.ok &&
        seen?.ok &&
        seen.stl === tried.stl &&
        seen.wording === tried.wording
      ) {
        await this.connection.apply(tried.edit);
        accepted();
        await showDocument(this.place.uri);
        return;
      }
      show(tried);
      if (tried.ok && tried.stl !== null) show(await attempt(true));
    };
    const fail = (error: unknown) => show({ ok: false, reason: messageOf(error), wording: null });
    this.pause = setTimeout(() => void work().catch(fail), type === "accept" ? 0 : TYPING_PAUSE_MS);
  }
}
