/** The server's messages and questions. They quote models and LLMs, so nothing in them may become a link. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { inert, messageOf } from "../text";

const SET_UP = "Set Up the LLM";

function notify({ type, message }: lsp.ShowMessageParams, ...buttons: string[]): Thenable<string | undefined> {
  // A notification runs its lines together.
  const text = inert(message.split("\n").join(" • "));
  if (type === lsp.MessageType.Error) return vscode.window.showErrorMessage(text, ...buttons);
  if (type === lsp.MessageType.Warning) return vscode.window.showWarningMessage(text, ...buttons);
  return vscode.window.showInformationMessage(text, ...buttons);
}

export async function tell(message: lsp.ShowMessageParams, log: vscode.LogOutputChannel): Promise<void> {
  log.info(message.message);
  await notify(message);
}

export async function offerSetUp(cause: lsp.ShowMessageParams, log: vscode.LogOutputChannel): Promise<void> {
  log.info(cause.message);
  if (await notify(cause, SET_UP)) await vscode.commands.executeCommand("obligato.ui.setUpLlm");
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
