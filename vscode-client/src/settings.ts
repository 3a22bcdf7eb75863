/** Whatever names a program or an endpoint has the scope "machine": no workspace can set it. */
import * as vscode from "vscode";

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("clarifystl");
}

export function endpoint(): string {
  return settings().get("llm.url", "").trim().replace(/\/+$/, "");
}

export function editorModel(): string {
  return settings().get("llm.editorModel", "").trim();
}

/** What the server's messages call its engine settings. */
const SETTING_NAMES = {
  engine: "the setting clarifystl.engine",
  llm_url: "the setting clarifystl.llm.url",
  llm_model: "the setting clarifystl.llm.model",
  llm_max_tokens: "the setting clarifystl.llm.maxTokens",
  llm_key: "one with the command “ClarifySTL: Set API Key…”",
};

/** A key is kept under its endpoint, so that it is never sent to another. */
export function secretName(url: string): string {
  return `llmKey ${url}`;
}

export async function serverOptions(secrets: vscode.SecretStorage): Promise<object> {
  const chosen = settings();
  const [engine, url] = [chosen.get<string>("engine"), endpoint()];
  return {
    solver: chosen.get("solver"),
    codeLens: chosen.get("codeLens"),
    inlayHints: chosen.get("inlayHints"),
    editorModel: editorModel(),
    settingNames: SETTING_NAMES,
    engine: {
      engine: engine === "default" ? null : engine,
      llm_url: url,
      llm_model: chosen.get("llm.model"),
      llm_max_tokens: chosen.get<number>("llm.maxTokens") || null,
      llm_key: url ? await secrets.get(secretName(url)) : null,
    },
  };
}
