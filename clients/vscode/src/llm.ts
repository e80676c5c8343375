/** The LLM's endpoint, name and key. A key is stored under its endpoint, and goes to no other. */

import * as vscode from "vscode";
import type { Connection } from "./server/connection";
import { llmSetting, setLlmSetting } from "./settings";

const OPENAI = "https://api.openai.com/v1";

function normalised(endpoint: string | undefined): string {
  return (endpoint?.trim() || OPENAI).replace(/\/+$/, "");
}

function secretName(endpoint: string): string {
  return `API key for ${normalised(endpoint)}`;
}

export async function serverEnvironment(secrets: vscode.SecretStorage): Promise<NodeJS.ProcessEnv> {
  const [endpoint, model] = [llmSetting("baseUrl"), llmSetting("model")];
  const environment = { ...process.env, ...(model ? { OBLIGATO_MODEL: model } : {}) };
  if (!endpoint) return environment;
  const isInherited = normalised(endpoint) === normalised(process.env.OPENAI_BASE_URL);
  const key = (await secrets.get(secretName(endpoint))) ?? (isInherited ? process.env.OPENAI_API_KEY : undefined);
  return { ...environment, OPENAI_BASE_URL: endpoint, OPENAI_API_KEY: key ?? "" };
}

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
