/** Wires the parts together. Every decision about a requirement is the server's. */
import { cp } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { ask, waive } from "./dialogue/ask";
import { accept, approve } from "./dialogue/proposals";
import { clarifyDocument } from "./dialogue/walk";
import { Editors, isOurs, reveal, showDocument } from "./editors";
import { chooseEngine, setApiKey } from "./engines";
import { offerExtra, registerMcpServer } from "./extras";
import { importSource } from "./importing";
import { Panel } from "./panel/panel";
import { NEEDS_EXTRA, type Place, type Reference } from "./protocol";
import { Connection } from "./server/connection";
import { SetupError } from "./server/programs";
import { warrantsSetup } from "./server/wanted";
import { statusBar } from "./statusBar";
import { messageOf, plain } from "./text";
import { exportFormulas, insertFormulas } from "./tools";
import { clearVerdicts, verify, writeReport } from "./verification";

let activeConnection: Connection | undefined;

async function report(error: unknown, log: vscode.LogOutputChannel): Promise<void> {
  if (error instanceof vscode.CancellationError) return;
  if (error instanceof ResponseError && error.code === NEEDS_EXTRA) return;
  log.error(messageOf(error));
  const actions = new Map<string, [command: string, ...args: string[]]>();
  if (error instanceof SetupError) {
    if (error.setting)
      actions.set("Open Settings", [
        "workbench.action.openSettings",
        `clarifystl.${error.setting}`,
      ]);
    actions.set("Try Again", ["clarifystl.restart"]).set("Show Log", ["clarifystl.showLog"]);
  }
  const picked = await vscode.window.showErrorMessage(
    plain(`ClarifySTL: ${messageOf(error)}`),
    ...actions.keys(),
  );
  const action = actions.get(picked ?? "");
  if (action) await vscode.commands.executeCommand(...action);
}

/** A copy that the user may edit. Their edits are kept, and a deleted file comes back. */
async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const folder = path.join(context.globalStorageUri.fsPath, "example");
  await cp(context.asAbsolutePath("bundled/example"), folder, { recursive: true, force: false });
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(folder, "requirements.md")), {
    preview: false,
  });
}

/** Starts the server unasked. It makes one silent try, and one that may set up or complain. */
function startWhenNeeded(connection: Connection, log: vscode.LogOutputChannel): vscode.Disposable {
  const tried = new Set<boolean>();
  const consider = (document: vscode.TextDocument) => {
    if (connection.running || tried.has(true) || !isOurs(document)) return;
    const setUp = warrantsSetup(document.fileName, document.getText());
    if (tried.has(setUp)) return;
    tried.add(setUp);
    connection.start({ setUp }).catch((error: unknown) => {
      if (setUp) void report(error, log);
      else log.warn(messageOf(error));
    });
  };
  // Only what the user looks at: other extensions open documents in the background.
  const considerVisible = () =>
    vscode.window.visibleTextEditors.forEach(({ document }) => consider(document));
  considerVisible();
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(considerVisible),
    vscode.workspace.onDidSaveTextDocument(consider),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!["path", "python"].some((key) => change.affectsConfiguration(`clarifystl.${key}`)))
        return;
      tried.clear();
      considerVisible();
    }),
  );
}

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("ClarifySTL", { log: true });
  const connection = (activeConnection = new Connection(context, log));
  const editors = new Editors();
  const panel = new Panel(connection, editors, vscode.Uri.joinPath(context.extensionUri, "media"));
  const fail = (error: unknown) => void report(error, log);

  const restart = async (setUp: boolean) => {
    await connection.stop();
    await connection.start({ setUp });
  };
  const onDocument =
    (action: (connection: Connection, document: vscode.TextDocument) => Promise<void>) =>
    async (uri?: unknown) => {
      const document = await editors.document(uri);
      await connection.start({ setUp: true });
      await action(connection, document);
    };
  const insertAll = onDocument((_, document) =>
    insertFormulas(connection, { uri: document.uri.toString() }),
  );
  const goTo = ({ uri, position }: Required<Place>) =>
    reveal(uri, { start: position, end: position });
  const commands: Record<string, (argument: never) => unknown> = {
    ask: (ref: Reference) => ask(connection, ref),
    waive: (ref: Reference) => waive(connection, ref),
    accept: (proposal: Reference & { stl: string }) =>
      accept(connection, proposal).then(() => showDocument(proposal.uri)),
    approve: (ref: Reference) =>
      approve(connection, context.globalState, ref).then(() => showDocument(ref.uri)),
    showForm: async (place: Required<Place>) => {
      await goTo(place);
      void panel.showForm();
    },
    installExtra: ({ extra, message }: { extra: string; message: string }) =>
      offerExtra(connection, extra, message),
    clarifyDocument: onDocument((_, document) => {
      panel.leaveForm("abandoned"); // or an earlier walk would go on beside this one
      return clarifyDocument(connection, document, (at) => goTo(at).then(() => panel.showForm()));
    }),
    insertFormulas: (place?: Place) =>
      place?.position ? insertFormulas(connection, place) : insertAll(),
    import: (clicked: unknown) => importSource(connection, clicked),
    export: onDocument(exportFormulas),
    verify: onDocument(verify({ folder: false })),
    verifyFolder: onDocument(verify({ folder: true })),
    report: onDocument(writeReport),
    clearVerdicts: onDocument(clearVerdicts),
    showPanel: async (place?: Place) => {
      if (place?.position) await reveal(place.uri, { start: place.position, end: place.position });
      else await editors.uncover();
      panel.show();
      await connection.start({ setUp: true });
    },
    chooseEngine,
    setApiKey: () => setApiKey(context.secrets),
    openExample: () => openExample(context),
    restart: () => restart(true),
    showLog: () => log.show(),
  };

  context.subscriptions.push(
    log,
    editors,
    panel,
    statusBar(connection, editors),
    registerMcpServer(connection),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`clarifystl.${name}`, (argument: never) =>
        Promise.resolve(argument).then(run).catch(fail),
      ),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("clarifystl.path")) restart(false).catch(fail);
      else if (change.affectsConfiguration("clarifystl")) connection.sendSettings().catch(fail);
    }),
    context.secrets.onDidChange(() => connection.sendSettings().catch(fail)),
    startWhenNeeded(connection, log),
  );
}

export function deactivate(): Promise<void> | undefined {
  return activeConnection?.stop();
}
