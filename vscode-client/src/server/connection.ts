/** Starts and stops the language server, and carries our requests and its edits. */
import { mkdir } from "node:fs/promises";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { chat } from "../editorModel";
import type { Requests, Status } from "../protocol";
import { serverOptions } from "../settings";
import { findServer, setUpExtra, setUpServer } from "./locate";
import { environment, type Program, type Surroundings } from "./programs";

export const DOCUMENTS = [
  ...["markdown", "restructuredtext"].flatMap((language) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
  ]),
  // By suffix, since any file of an unknown kind is "plaintext": a log, or a LICENSE.
  { scheme: "file", pattern: "**/*.{txt,rst,csv,tsv,sdoc}" },
  { scheme: "untitled", language: "plaintext" },
];
const CLIENT_COMMANDS = ["ask", "waive", "approve", "showPanel", "showForm", "installExtra"].map(
  (name) => `clarifystl.${name}`,
);

export class Connection {
  private client: LanguageClient | undefined;
  private program: Program | undefined;
  private options: object = {};
  private lastChange: Promise<unknown> = Promise.resolve();
  private readonly statusEmitter = new vscode.EventEmitter<Status>();
  private readonly stopEmitter = new vscode.EventEmitter<void>();
  readonly onStatus = this.statusEmitter.event;
  readonly onStop = this.stopEmitter.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get running(): boolean {
    return this.client?.isRunning() ?? false;
  }

  /** Whether the server is the one that we set up ourselves. */
  get isBundled(): boolean {
    return this.program?.command.startsWith(this.around.folder) ?? false;
  }

  /** Does nothing if there is no server and it may not set one up. */
  start({ setUp }: { setUp: boolean }): Promise<void> {
    return this.inTurn(async () => {
      if (this.client && this.client.state !== State.Stopped) return this.client.start();
      await this.discardClient();
      const { around, bundle } = this;
      await mkdir(around.folder, { recursive: true });
      this.program =
        (await findServer(bundle, around)) ??
        (setUp ? await setUpServer(bundle, around) : undefined);
      if (this.program) await this.launch(this.program, around.folder);
      else this.log.info("The server will be set up when a document or a command needs it.");
    });
  }

  async setUp(): Promise<{ program: Program; around: Surroundings }> {
    await this.start({ setUp: true });
    if (!this.program) throw new Error("The server is not set up.");
    return { program: this.program, around: this.around };
  }

  async addExtra(extra: string): Promise<void> {
    const { program, around } = await this.setUp();
    // Windows does not let pip replace a library that is in use.
    await this.stop();
    try {
      await this.inTurn(() => setUpExtra(this.bundle, program, extra, around));
    } finally {
      await this.start({ setUp: false });
    }
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.discardClient());
  }

  sendSettings(): Promise<void> {
    return this.inTurn(async () => {
      this.options = await serverOptions(this.context.secrets);
      if (!this.running) return;
      const settings = { clarifystl: this.options };
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
    });
  }

  request<Name extends keyof Requests>(
    name: Name,
    params: Requests[Name][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Name][1]> {
    const method = `clarifystl/${name}`;
    if (!this.client) return Promise.reject(new Error("The server is not running."));
    return token
      ? this.client.sendRequest(method, params, token)
      : this.client.sendRequest(method, params);
  }

  /** As one step of the undo history, and only to the version that it was made for. */
  async apply(edit: WorkspaceEdit | null): Promise<void> {
    if (!edit) return;
    const converted = await this.client?.protocol2CodeConverter.asWorkspaceEdit(edit);
    for (const change of edit.documentChanges ?? []) {
      if (!TextDocumentEdit.is(change)) continue;
      const { uri, version } = change.textDocument;
      const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri);
      if (document?.version !== version)
        throw new Error("The document has changed meanwhile. Try again.");
    }
    if (!converted || !(await vscode.workspace.applyEdit(converted))) {
      throw new Error("The document could not be edited. Is it read-only?");
    }
  }

  private get around(): Surroundings {
    return { folder: this.context.globalStorageUri.fsPath, log: (line) => this.log.info(line) };
  }

  private get bundle(): string {
    return this.context.asAbsolutePath("bundled");
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.lastChange.then(change);
    this.lastChange = done.catch(() => undefined);
    return done;
  }

  private async discardClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // It rejects if the server has crashed or hangs. The process is ended all the same.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private async launch({ command, args }: Program, cwd: string): Promise<void> {
    this.options = await serverOptions(this.context.secrets);
    this.log.info(`Starting ${[command, ...args].join(" ")} serve`);
    const client = new LanguageClient(
      "clarifystl",
      "ClarifySTL",
      { command, args: [...args, "serve"], options: { cwd, env: environment() } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        // A function, so that a server restarted after a crash gets today's settings.
        initializationOptions: () => ({ ...this.options, clientCommands: CLIENT_COMMANDS }),
      },
    );
    client.onNotification("clarifystl/status", (status: Status) => this.statusEmitter.fire(status));
    client.onNotification("clarifystl/needsExtra", (need: object) => {
      void vscode.commands.executeCommand("clarifystl.installExtra", need);
    });
    client.onRequest("clarifystl/chat", chat);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) this.stopEmitter.fire();
    });
    this.client = client;
    await client.start();
  }
}
