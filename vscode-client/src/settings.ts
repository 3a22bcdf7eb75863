/** Whatever names a program or an endpoint has the scope "machine": no workspace can set it. */
import * as vscode from "vscode";

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("clarifystl");
}

export function endpoint(): string {
  return settings().get("llm.url", "").trim().replace(/\/+$/, "");
}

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
    engine: {
      engine: engine === "default" ? null : engine,
      llm_url: url,
      llm_model: chosen.get("llm.model"),
      llm_key: url ? await secrets.get(secretName(url)) : null,
    },
  };
}
