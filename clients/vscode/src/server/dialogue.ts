/** The server's messages and questions. They quote models and LLMs, so nothing in them may become a link. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { inert, messageOf } from "../text";

const SET_UP = "Set Up the LLM";

export async function tell({ type, message }: lsp.ShowMessageParams, log: vscode.LogOutputChannel): Promise<void> {
  log.info(message);
  // A notification runs its lines together.
  const text = inert(message.split("\n").join(" • "));
  if (message.startsWith("no LLM is")) {
    const chosen = await vscode.window.showWarningMessage("This needs an LLM, and none is set up.", SET_UP);
    if (chosen) await vscode.commands.executeCommand("obligato.ui.setUpLlm");
  } else if (type === lsp.MessageType.Error) {
    await vscode.window.showErrorMessage(text);
  } else if (type === lsp.MessageType.Warning) {
    await vscode.window.showWarningMessage(text);
  } else {
    await vscode.window.showInformationMessage(text);
  }
}

/** Answers go in a list, since they are long. A question of several lines needs a dialog. */
export async function ask({
  message,
  actions = [],
}: lsp.ShowMessageRequestParams): Promise<lsp.MessageActionItem | null> {
  if (message.includes("\n")) {
    const options = { modal: true, detail: inert(message) };
    const items = actions.map((action) => ({ title: inert(action.title), action }));
    return (await vscode.window.showInformationMessage("Obligato", options, ...items))?.action ?? null;
  }
  const items = actions.map((action) => ({ label: inert(action.title), action }));
  return (await vscode.window.showQuickPick(items, { title: inert(message), ignoreFocusOut: true }))?.action ?? null;
}

/** For a request whose failure VS Code shows as a notification. */
export async function inertFailure<Result>(answer: vscode.ProviderResult<Result>): Promise<Result | null | undefined> {
  try {
    return await answer;
  } catch (error) {
    throw new Error(inert(messageOf(error)), { cause: error });
  }
}

export const inertProgress: lsp.Middleware["handleWorkDoneProgress"] = (token, report, next) => {
  // The client hands on this very object, whatever `next` is given.
  if (report.message) report.message = inert(report.message);
  if (report.kind === "begin") report.title = inert(report.title);
  next(token, report);
};
