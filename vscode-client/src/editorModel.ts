/** The editor's own language models, which the server may use in place of an endpoint. */
import * as vscode from "vscode";
import type { ChatReply, ChatRequest } from "./protocol";
import { editorModel } from "./settings";
import { messageOf } from "./text";

export function nameOf({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

export async function chat(
  { model: name, messages }: ChatRequest,
  token: vscode.CancellationToken,
): Promise<ChatReply> {
  // A request may be under way when the user takes their choice back.
  const models = name === editorModel() ? await vscode.lm.selectChatModels() : [];
  const model = models.find((each) => nameOf(each) === name);
  if (!model) {
    const message = "it is not available. Pick another with “ClarifySTL: Choose Engine…”";
    return { fault: "unavailable", message };
  }
  const { LanguageModelChatMessage: Message } = vscode;
  const conversation = messages.map(({ role, content }) =>
    role === "assistant" ? Message.Assistant(content) : Message.User(content),
  );
  const justification = "To reword requirements that ClarifySTL cannot read.";
  try {
    let text = "";
    const response = await model.sendRequest(conversation, { justification }, token);
    for await (const piece of response.text) text += piece;
    return { text };
  } catch (error) {
    const message = messageOf(error);
    if (/filtered|off.topic/i.test(message)) return { fault: "refused", message };
    // No permission, no quota or no such model: the next sentence would fare no better.
    const lasting = error instanceof vscode.LanguageModelError && error.code !== "Unknown";
    return { fault: lasting ? "unavailable" : "failed", message };
  }
}
