/** These commands ask for the LLM's endpoint, name and key, and forget the key. */

import * as vscode from "vscode";
import { normalised, OPENAI, secretName } from "../llm";
import type { Connection } from "../server/connection";
import { llmSetting, setLlmSetting } from "../settings";

function ask(step: number, options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title: `Set Up the LLM (${step}/3)`, ignoreFocusOut: true, ...options });
}

export async function setUpLlm(secrets: vscode.SecretStorage, connection: Connection): Promise<void> {
  const endpoint = await ask(1, {
    prompt: "The endpoint of a Chat Completions server.",
    value: llmSetting("baseUrl") || OPENAI,
    validateInput: (text) => (/^https?:\/\/\S+$/.test(text.trim()) ? null : "Such as http://localhost:8080/v1"),
  });
  if (!endpoint) return;
  const model = await ask(2, {
    prompt: "The name of the model.",
    value: llmSetting("model"),
    validateInput: (text) => (text.trim() ? null : "The endpoint needs a name."),
  });
  if (!model) return;
  const key = await ask(3, {
    prompt: "The API key. Leave it empty if none is needed, or one is stored.",
    password: true,
  });
  if (key === undefined) return;
  await connection.restart(async () => {
    if (key.trim()) await secrets.store(secretName(endpoint), key.trim());
    await setLlmSetting("baseUrl", endpoint.trim());
    await setLlmSetting("model", model.trim());
  });
}

export async function forgetKey(secrets: vscode.SecretStorage): Promise<void> {
  const endpoint = llmSetting("baseUrl");
  await secrets.delete(secretName(endpoint));
  void vscode.window.showInformationMessage(`No key is stored for ${normalised(endpoint)} now.`);
}
