/** Gives the server the LLM's endpoint, name and key. A key is stored under its endpoint, and goes to no other. */

import * as vscode from "vscode";
import { llmSetting } from "./settings";

export const OPENAI = "https://api.openai.com/v1";

export function normalised(endpoint: string | undefined): string {
  return (endpoint?.trim() || OPENAI).replace(/\/+$/, "");
}

export function secretName(endpoint: string): string {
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
