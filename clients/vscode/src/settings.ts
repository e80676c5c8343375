import * as vscode from "vscode";

const OF_THE_SERVER = ["verify", "scope", "timeout", "jobs", "memory", "hex", "fairness", "cache", "symbols"];

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("obligato");
}

export function serverSettings(): Record<string, unknown> {
  return Object.fromEntries(OF_THE_SERVER.map((name) => [name, settings().get(name)]));
}

export function scopeSetting(): string {
  return settings().get("scope", "workspace");
}

export function symbolsSetting(): "auto" | "unicode" | "ascii" {
  const value = settings().get("symbols");
  return value === "unicode" || value === "ascii" ? value : "auto";
}

export function previewSetting(): string {
  return settings().get("preview", "larger");
}

// The rest have the scope "machine" in package.json, so VS Code ignores a workspace's values for them.

export function configuredCommand(): string[] {
  return [settings().get<string[] | string>("server.command", [])].flat();
}

export function llmSetting(name: "baseUrl" | "model"): string {
  return settings().get(`llm.${name}`, "").trim();
}

export async function setLlmSetting(name: "baseUrl" | "model", value: string): Promise<void> {
  await settings().update(`llm.${name}`, value, vscode.ConfigurationTarget.Global);
}

export function needsRestart(event: vscode.ConfigurationChangeEvent): boolean {
  return event.affectsConfiguration("obligato.server") || event.affectsConfiguration("obligato.llm");
}
