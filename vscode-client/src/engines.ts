/** The commands that choose an engine and store its key. */
import * as vscode from "vscode";
import { nameOf } from "./editorModel";
import { editorModel, endpoint, secretName, settings } from "./settings";

const ENGINES = [
  { label: "auto", detail: "The built-in reader, then the models that you have set up" },
  { label: "builtin", detail: "The built-in reader alone. Nothing leaves this machine" },
  {
    label: "learned",
    detail: "The trained detectors and translator alone. Needs the models extra",
  },
  { label: "llm", detail: "The LLM agents alone. Requirements are sent to your endpoint" },
];

function save(key: string, value: string): Thenable<void> {
  return settings().update(key, value || undefined, vscode.ConfigurationTarget.Global);
}

/** Nothing is saved unless both questions are answered. */
async function chooseEndpoint(): Promise<boolean> {
  const common = { title: "ClarifySTL: LLM endpoint", ignoreFocusOut: true };
  const url = await vscode.window.showInputBox({
    ...common,
    prompt: "An OpenAI-compatible endpoint. Your requirements will be sent to it.",
    placeHolder: "http://localhost:11434/v1",
    value: endpoint(),
  });
  if (url === undefined) return false;
  const model = await vscode.window.showInputBox({
    ...common,
    prompt: "The model. Leave it empty if the endpoint serves only one.",
    value: settings().get("llm.model", ""),
  });
  if (model === undefined) return false;
  await save("llm.url", url.trim());
  await save("llm.model", model.trim());
  await save("llm.editorModel", "");
  return true;
}

async function chooseEditorModel(): Promise<void> {
  const items = (await vscode.lm.selectChatModels()).map((model) => ({
    label: model.name,
    description: model.vendor,
    name: nameOf(model),
  }));
  if (editorModel()) items.push({ label: "None", description: "stop using it", name: "" });
  if (!items.length) {
    throw new Error("The editor has no language model. Sign in to one, or set an endpoint.");
  }
  const picked = await vscode.window.showQuickPick(items, {
    title: "ClarifySTL: the editor's model",
    placeHolder: "What cannot be read is sent to this model, when you save or ask",
  });
  if (!picked) return;
  await save("llm.editorModel", picked.name);
  if (picked.name && settings().get("engine") !== "llm") await save("engine", "auto");
}

export async function chooseEngine(): Promise<void> {
  const current = settings().get<string>("engine");
  const endpointItem = { label: "$(plug) Set the LLM endpoint…", description: endpoint() };
  const editorItem = { label: "$(sparkle) Use the editor's model…", description: editorModel() };
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem>(
    [
      ...ENGINES.map((item) => ({ ...item, description: item.label === current ? "current" : "" })),
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      editorItem,
      endpointItem,
    ],
    { title: "ClarifySTL: engine", placeHolder: "What reads the English?" },
  );
  if (!picked) return;
  if (picked === editorItem) return chooseEditorModel();
  if (picked === endpointItem) {
    await chooseEndpoint();
    return;
  }
  const lacksModel =
    picked.label === "llm" && !endpoint() && !settings().get("llm.model") && !editorModel();
  if (!lacksModel || (await chooseEndpoint())) await save("engine", picked.label);
}

export async function setApiKey(secrets: vscode.SecretStorage): Promise<void> {
  if (!endpoint() && !(await chooseEndpoint())) return;
  const url = endpoint();
  if (!url) return;
  const key = await vscode.window.showInputBox({
    title: "ClarifySTL: API key",
    prompt: `The key for ${url}. It is kept in VS Code's secret storage. Leave it empty to forget it.`,
    password: true,
    ignoreFocusOut: true,
  });
  if (key === undefined) return;
  await (key.trim() ? secrets.store(secretName(url), key.trim()) : secrets.delete(secretName(url)));
}
