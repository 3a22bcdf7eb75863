/** Which document a command is about, and showing a place in it. */
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { DOCUMENTS } from "./server/connection";

export function isOurs(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

/** Remembers the last editor, since none is active while the panel or the walkthrough is. */
export class Editors implements vscode.Disposable {
  private last = vscode.window.activeTextEditor;
  private readonly listener = vscode.window.onDidChangeActiveTextEditor((editor) => {
    // The Output view is an editor too.
    if (editor && editor.document.uri.scheme !== "output") this.last = editor;
  });

  get current(): vscode.TextEditor | undefined {
    const last = this.last;
    return last && isOurs(last.document) && vscode.window.visibleTextEditors.includes(last)
      ? last
      : undefined;
  }

  /** Brings the last document forward if a tab, such as the walkthrough's, covers it. */
  async uncover(): Promise<vscode.TextEditor | undefined> {
    const document = this.last?.document;
    if (this.current || !document || !isOurs(document)) return this.current;
    const tab = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .find(
        ({ input }) =>
          input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString(),
      );
    return tab && vscode.window.showTextDocument(document, tab.group.viewColumn);
  }

  /** The document of a button in an editor's title, or else the last one. */
  async document(uri?: unknown): Promise<vscode.TextDocument> {
    if (uri instanceof vscode.Uri) return vscode.workspace.openTextDocument(uri);
    const editor = await this.uncover();
    if (editor) return editor.document;
    throw new Error(
      "Open a requirements document first: Markdown, reStructuredText, text, CSV or StrictDoc.",
    );
  }

  dispose(): void {
    this.listener.dispose();
  }
}

/** After an edit from the panel, this gives the keys that save and undo back to the document. */
export function showDocument(uri: string, preserveFocus = false): Thenable<vscode.TextEditor> {
  const visible = vscode.window.visibleTextEditors.find((e) => e.document.uri.toString() === uri);
  const viewColumn = visible?.viewColumn;
  return vscode.window.showTextDocument(vscode.Uri.parse(uri), { viewColumn, preserveFocus });
}

export async function reveal(
  uri: string,
  { start, end }: Range,
  preserveFocus = false,
): Promise<vscode.TextEditor> {
  const editor = await showDocument(uri, preserveFocus);
  editor.selection = new vscode.Selection(start.line, start.character, start.line, start.character);
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  return editor;
}

/** Marks the words for as long as they are being asked about. */
export async function highlighting<T>(
  uri: string,
  range: Range,
  preserveFocus: boolean,
  ask: () => Promise<T>,
): Promise<T> {
  const editor = await reveal(uri, range, preserveFocus);
  const mark = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });
  const { start, end } = range;
  editor.setDecorations(mark, [
    new vscode.Range(start.line, start.character, end.line, end.character),
  ]);
  try {
    return await ask();
  } finally {
    mark.dispose();
  }
}
