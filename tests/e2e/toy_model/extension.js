const { appendFileSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const vscode = require("vscode");

const file = (name) => join(vscode.workspace.workspaceFolders[0].uri.fsPath, name);
const model = {
  id: "parrot",
  name: "Parrot",
  family: "parrot",
  version: "1",
  maxInputTokens: 100000,
  maxOutputTokens: 1000,
  capabilities: {},
};

exports.activate = () =>
  vscode.lm.registerLanguageModelChatProvider("toy", {
    provideLanguageModelChatInformation: () => [model],
    provideTokenCount: async () => 1,
    provideLanguageModelChatResponse: async (_model, messages, _options, progress) => {
      appendFileSync(file("asked.log"), `${messages.at(-1).content[0].value}\n`);
      progress.report(new vscode.LanguageModelTextPart(readFileSync(file("reply.txt"), "utf8")));
    },
  });
