import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { Status } from "../protocol";
import type { Connection } from "../server/connection";
import type { Statuses } from "../statuses";
import { inert } from "../text";
import { modelEditor, modelUri } from "./places";

const KIND = "refactor.refine.obligato";

interface Offer extends vscode.QuickPickItem {
  action: lsp.CodeAction;
}

async function chooseMachine(machines: Status["machines"]): Promise<Status["machines"][number] | undefined> {
  if (!machines.length) void vscode.window.showInformationMessage("This file has no machine that can be refined.");
  if (machines.length <= 1) return machines[0];
  const items = machines.map((machine) => ({ label: inert(machine.name), machine })).reverse();
  return (await vscode.window.showQuickPick(items, { title: "Refine which machine?" }))?.machine;
}

/** Each refinement is proved while the list is open, and its figure is added when it comes. */
async function chooseRefinement(
  connection: Connection,
  actions: lsp.CodeAction[],
): Promise<lsp.CodeAction | undefined> {
  const [list, closing] = [vscode.window.createQuickPick<Offer>(), new vscode.CancellationTokenSource()];
  list.items = actions.map((action) => ({ label: inert(action.title), action }));
  list.title = "Which refinement?";
  list.busy = true;
  list.show();
  const addFigures = async () => {
    for (const offer of list.items.filter(({ action }) => action.data)) {
      const { title } = await connection.request<lsp.CodeAction>("codeAction/resolve", offer.action, closing.token);
      if (closing.token.isCancellationRequested) return;
      const active = list.activeItems;
      offer.description = inert(title.replace(offer.action.title, "").trim());
      list.items = [...list.items];
      list.activeItems = active;
    }
    list.busy = false;
  };
  addFigures().catch(() => undefined); // The choice stands without its figures.
  const chosen = await new Promise<Offer | undefined>((resolve) => {
    list.onDidAccept(() => resolve(list.selectedItems[0]));
    list.onDidHide(() => resolve(undefined));
  });
  closing.cancel();
  list.dispose();
  return chosen?.action;
}

export async function refine(connection: Connection, statuses: Statuses): Promise<void> {
  const textDocument = { uri: modelUri() };
  const machine = await chooseMachine(statuses.of(modelEditor().document)?.machines ?? []);
  if (!machine) return;
  const parameters = { textDocument, range: machine.range, context: { diagnostics: [], only: [KIND] } };
  const actions = await connection.request<lsp.CodeAction[] | null>(lsp.CodeActionRequest.method, parameters);
  if (!actions?.length) throw new Error(`${machine.name} cannot be refined while it has errors.`);
  const command = (await chooseRefinement(connection, actions))?.command;
  if (command) await connection.execute(command.command, ...((command.arguments ?? []) as unknown[]));
}
