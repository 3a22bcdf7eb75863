/** The side panel, which explains the requirement under the cursor. */
import * as vscode from "vscode";
import type { Editors } from "../editors";
import type { Explanation } from "../protocol";
import type { Connection } from "../server/connection";
import { messageOf } from "../text";
import { Filling, type FormMessage, type Left } from "./filling";
import { Html } from "./html";
import { explanation, notice, page, PAGE_COMMANDS } from "./page";

const VIEW_TYPE = "clarifystl.panel";
const CURSOR_PAUSE_MS = 150;
const NOTHING = "Put the cursor in a requirement to see what it means.";

interface Found {
  uri: string;
  shown: Explanation;
}

export class Panel implements vscode.Disposable {
  private view: vscode.WebviewPanel | undefined;
  private pause: NodeJS.Timeout | undefined;
  private request = new vscode.CancellationTokenSource();
  private readonly fillings = new Map<string, Filling>();
  private filling: Filling | undefined;
  private formWanted = false;
  private correcting: string | undefined; // the requirement whose form was asked for
  private tellLeft: ((how: Left) => void) | undefined;
  private showing: string | undefined; // the data of the form's page
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly connection: Connection,
    private readonly editors: Editors,
    private readonly media: vscode.Uri,
  ) {
    const refresh = () => this.refreshSoon();
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === editors.current) refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      vscode.window.onDidChangeVisibleTextEditors(refresh),
      connection.onStatus(refresh),
      connection.onStop(refresh),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (view) => {
          this.adopt(view);
          return Promise.resolve();
        },
      }),
    );
  }

  show(preserveFocus = true): void {
    const viewColumn = vscode.ViewColumn.Beside;
    if (this.view) this.view.reveal(undefined, preserveFocus);
    else
      this.adopt(
        vscode.window.createWebviewPanel(VIEW_TYPE, "ClarifySTL", {
          viewColumn,
          preserveFocus,
        }),
      );
  }

  /** For the requirement under the cursor, also if it is not unread. */
  showForm(): Promise<Left> {
    this.leaveForm("abandoned");
    this.formWanted = true;
    this.show(false);
    this.refreshSoon();
    return new Promise((resolve) => (this.tellLeft = resolve));
  }

  leaveForm(how: Left): void {
    this.tellLeft?.(how);
    this.tellLeft = this.correcting = undefined;
    this.refreshSoon();
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.listeners.dispose();
  }

  private adopt(view: vscode.WebviewPanel): void {
    this.view?.dispose();
    this.view = view;
    view.webview.options = {
      enableScripts: true,
      enableCommandUris: PAGE_COMMANDS,
      localResourceRoots: [this.media],
    };
    this.showing = undefined;
    view.onDidChangeViewState(() => {
      // A hidden page is loaded anew, and must then hold what was typed.
      if (!view.visible) this.showing = undefined;
      this.refreshSoon();
    });
    view.webview.onDidReceiveMessage((message: FormMessage) => {
      const filling = this.filling;
      filling?.take(message, view.webview, (how) => {
        if (filling === this.fillings.get(this.correcting ?? "")) this.leaveForm(how);
      });
    });
    view.onDidDispose(() => {
      this.view = undefined;
      this.leaveForm("abandoned");
    });
    this.refreshSoon();
  }

  private refreshSoon(): void {
    clearTimeout(this.pause);
    this.request.cancel();
    if (this.view?.visible) this.pause = setTimeout(() => void this.refresh(), CURSOR_PAUSE_MS);
  }

  private async refresh(): Promise<void> {
    const { token } = (this.request = new vscode.CancellationTokenSource());
    let found: Found | Html;
    try {
      found = (await this.explain(token)) ?? notice(NOTHING);
    } catch (error) {
      found = notice(messageOf(error));
    }
    const webview = this.view?.webview;
    if (!webview || token.isCancellationRequested) return;
    const filling = found instanceof Html ? undefined : this.fillingFor(found);
    // A reload would take the caret out of the form.
    const asked = filling !== undefined && filling === this.fillings.get(this.correcting ?? "");
    const showing = filling && JSON.stringify([found, asked]);
    if (showing && showing === this.showing) return;
    this.showing = showing;
    const body =
      found instanceof Html
        ? found
        : explanation(found.uri, found.shown, filling && { draft: filling.draft, asked });
    const file = (name: string) =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.media, name)).toString();
    // VS Code ignores the same page, so moving within a requirement does not reload it.
    webview.html = page(body, webview.cspSource, file("panel.css"), filling && file("form.js"));
  }

  /** What was typed is kept while the cursor visits other requirements. */
  private fillingFor({ uri, shown }: Found): Filling | undefined {
    const key = JSON.stringify([uri, shown.label, shown.text]);
    if (this.formWanted) this.correcting = key;
    this.formWanted = false;
    if (!shown.form || !(shown.standing === "unread" || key === this.correcting))
      return (this.filling = undefined);
    const place = { uri, position: shown.range.start };
    this.filling = this.fillings.get(key) ?? new Filling(this.connection, place, shown.text);
    this.filling.place = place;
    this.fillings.set(key, this.filling);
    return this.filling;
  }

  private async explain(token: vscode.CancellationToken): Promise<Found | null> {
    const editor = this.editors.current;
    if (!editor || !this.connection.running) return null;
    const uri = editor.document.uri.toString();
    const { line, character } = editor.selection.active;
    const position = { line, character };
    const shown = await this.connection.request("explain", { uri, position }, token);
    return shown && { uri, shown };
  }
}
