import * as vscode from "vscode";
import { failureAt } from "./commands/places";
import { registerCommands } from "./commands/register";
import { Models } from "./models";
import { Preview } from "./preview";
import { Connection } from "./server/connection";
import { PrivateEnvironment } from "./server/environment";
import { Installer } from "./server/install";
import { Statuses } from "./statuses";
import { Typist } from "./typing/typist";
import { GoalView } from "./views/goal";
import { showGutterMarks } from "./views/gutter";
import { Obligations } from "./views/obligations";
import { RodinTexts } from "./views/rodinTexts";
import { showSpelling } from "./views/spelling";
import { showCounts } from "./views/statusBar";
import { TraceView } from "./views/trace";
import { showVerdictTexts } from "./views/verdictTexts";

let running: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, secrets } = context;
  const log = vscode.window.createOutputChannel("Obligato", { log: true });
  const models = new Models();
  const preview = new Preview(models);
  const own = new PrivateEnvironment(context);
  const connection: Connection = new Connection(own, secrets, log, {
    approve: (edit, label) => preview.approve(edit, label),
    panels: {
      "obligato.showGoal": (place) => goals.reveal(place),
      "obligato.animate": async (place) => traces.open((await failureAt(connection, place)) ?? place),
      "obligato.showChecks": async (place) => {
        await goals.reveal(place);
        const failure = await failureAt(connection, place);
        if (failure) await traces.open(failure);
      },
    },
  });
  const installer = new Installer(own, connection, log);
  const statuses = new Statuses(connection, models);
  const obligations = new Obligations(context, statuses);
  const traces = new TraceView(extensionUri, connection, models);
  const goals = new GoalView(extensionUri, connection, statuses, models, traces);
  const typist = new Typist((document) => statuses.of(document)?.shadowed ?? []);
  const rodinTexts = new RodinTexts(connection, models);
  context.subscriptions.push(
    ...[log, models, preview, connection, statuses, obligations, traces, goals, typist, rodinTexts],
    showSpelling(typist),
    connection.onDidChangeState(async (state) => {
      if (state !== "running") return;
      for (const [uri, spelling] of typist.chosen) await connection.execute("obligato.chooseSymbols", uri, spelling);
    }),
    showGutterMarks(extensionUri, statuses),
    showVerdictTexts(statuses),
    connection.onDidChangeState((state) => state === "missing" && installer.offerOnce()),
    showCounts(connection, statuses),
    registerCommands({ connection, installer, statuses, obligations, goals, traces, typist, rodinTexts, secrets, log }),
  );
  running = connection;
  void connection.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop("stopped");
}
