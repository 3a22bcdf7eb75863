/** The side panel, which explains the requirement under the cursor. */
import * as vscode from "vscode";
import type { Editors } from "../editors";
import type { Connection } from "../server/connection";
import { messageOf } from "../text";
import type { Html } from "./html";
import { explanation, notice, page, PAGE_COMMANDS } from "./page";

const VIEW_TYPE = "clarifystl.panel";
const CURSOR_PAUSE_MS = 150;
const NOTHING = "Put the cursor in a requirement to see what it means.";

export class Panel implements vscode.Disposable {
  private view: vscode.WebviewPanel | undefined;
  private pause: NodeJS.Timeout | undefined;
  private request = new vscode.CancellationTokenSource();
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

  show(): void {
    const viewColumn = vscode.ViewColumn.Beside;
    if (this.view) this.view.reveal(undefined, true);
    else
      this.adopt(
        vscode.window.createWebviewPanel(VIEW_TYPE, "ClarifySTL", {
          viewColumn,
          preserveFocus: true,
        }),
      );
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.listeners.dispose();
  }

  private adopt(view: vscode.WebviewPanel): void {
    this.view?.dispose();
    this.view = view;
    view.webview.options = {
      enableScripts: false,
      enableCommandUris: PAGE_COMMANDS,
      localResourceRoots: [this.media],
    };
    view.onDidChangeViewState(() => this.refreshSoon());
    view.onDidDispose(() => (this.view = undefined));
    this.refreshSoon();
  }

  private refreshSoon(): void {
    clearTimeout(this.pause);
    this.request.cancel();
    if (this.view?.visible) this.pause = setTimeout(() => void this.refresh(), CURSOR_PAUSE_MS);
  }

  private async refresh(): Promise<void> {
    const { token } = (this.request = new vscode.CancellationTokenSource());
    const body = await this.explain(token).catch((error: unknown) => notice(messageOf(error)));
    const webview = this.view?.webview;
    if (!webview || token.isCancellationRequested) return;
    const stylesheet = webview.asWebviewUri(vscode.Uri.joinPath(this.media, "panel.css"));
    // VS Code ignores the same page, so moving within a requirement does not reload it.
    webview.html = page(body, webview.cspSource, stylesheet.toString());
  }

  private async explain(token: vscode.CancellationToken): Promise<Html> {
    const editor = this.editors.current;
    if (!editor || !this.connection.running) return notice(NOTHING);
    const uri = editor.document.uri.toString();
    const { line, character } = editor.selection.active;
    const shown = await this.connection.request(
      "explain",
      { uri, position: { line, character } },
      token,
    );
    return shown ? explanation(uri, shown) : notice(NOTHING);
  }
}
