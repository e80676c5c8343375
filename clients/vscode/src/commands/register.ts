/** The extension's commands. The server's own are named `obligato.NAME`, so these are `obligato.ui.NAME`. */

import * as vscode from "vscode";
import { reveal } from "../positions";
import type { Check } from "../protocol";
import type { Connection } from "../server/connection";
import type { Installer } from "../server/install";
import type { Statuses } from "../statuses";
import { inert, messageOf } from "../text";
import type { Typist } from "../typing/typist";
import type { RodinTexts } from "../views/rodinTexts";
import type { GoalView } from "../views/goal";
import type { Obligation, Obligations } from "../views/obligations";
import type { TraceView } from "../views/trace";
import { forgetKey, setUpLlm } from "./llm";
import { cursor, goalsAt, modelEditor, modelUri, oneOf } from "./places";
import { refine } from "./refine";
import { exportRodin, importRodin } from "./rodin";
import { synthesize } from "./synthesize";

export interface Parts {
  connection: Connection;
  installer: Installer;
  statuses: Statuses;
  obligations: Obligations;
  goals: GoalView;
  traces: TraceView;
  typist: Typist;
  rodinTexts: RodinTexts;
  secrets: vscode.SecretStorage;
  log: vscode.LogOutputChannel;
}

/** A row of the tree. The editor's menus pass a URI in its place, and the Command Palette nothing. */
type Origin = { obligation?: Obligation } | undefined;

export function registerCommands(parts: Parts): vscode.Disposable {
  const { connection, installer, statuses, obligations, goals, traces, typist, rodinTexts, secrets, log } = parts;

  /** From the checks at the cursor, or else from those of the whole file. */
  async function chosen(
    isWanted: (check: Check) => boolean,
    title: string,
    ifNone: string,
  ): Promise<Obligation | undefined> {
    const [uri, all] = [modelUri(), statuses.of(modelEditor().document)?.checks ?? []];
    const near = (await goalsAt(connection, cursor())).filter(isWanted);
    const check = await oneOf(near.length ? near : all.filter(isWanted), title, ifNone);
    return check && { uri, check };
  }

  const commands: Record<string, (argument: never) => unknown> = {
    verify: () => connection.execute("obligato.verify"),
    pause: () => connection.execute("obligato.pause"),
    resume: () => connection.execute("obligato.resume"),
    stop: () => connection.execute("obligato.stop"),
    fixAll: () => connection.execute("obligato.fixAll", modelUri()),
    discoverInvariants: () => connection.execute("obligato.discoverInvariants", modelUri()),
    toUnicode: () => connection.execute("obligato.convertSymbols", modelUri(), "unicode"),
    toAscii: () => connection.execute("obligato.convertSymbols", modelUri(), "ascii"),
    switchSymbols: async () => {
      const { document } = modelEditor();
      const spelling = typist.spellingOf(document) === "ascii" ? "unicode" : "ascii";
      typist.choose(document, spelling);
      await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
      if (connection.state === "running") await connection.execute("obligato.chooseSymbols", modelUri(), spelling);
    },
    showAsText: () => rodinTexts.show(modelEditor().document),
    importRodin: (file: vscode.Uri | undefined) => importRodin(connection, file),
    exportRodin: () => exportRodin(connection),
    refine: () => refine(connection, statuses),
    synthesize: () => synthesize(connection),
    runWithoutLimit: async (origin: Origin) => {
      const isUndecided = ({ mark }: Check) => mark === "unknown" || mark === "bounded";
      const target =
        origin?.obligation ?? (await chosen(isUndecided, "Run which check?", "No check here is unknown or bounded."));
      if (!target) return;
      if (origin?.obligation) await reveal(target.uri, target.check.range);
      await connection.execute("obligato.runWithoutLimit", target.uri, target.check.id);
    },
    showTrace: async (origin: Origin) => {
      const hasRun = (check: Check) => ("hasTrace" in check ? check.hasTrace === true : check.mark === "failed");
      const target = origin?.obligation ?? (await chosen(hasRun, "Show which trace?", "No check here has a trace."));
      if (!target) return;
      // The server answers only for a file that is open.
      if (origin?.obligation) await reveal(target.uri, target.check.range);
      await traces.open({ textDocument: { uri: target.uri }, check: target.check.id });
    },
    animate: () => traces.open(cursor()),
    reveal: async ({ uri, check }: Obligation) => {
      await reveal(uri, check.range);
      await goals.reveal({ textDocument: { uri }, check: check.id });
    },
    revealError: (uri: string) => {
      const isError = ({ severity }: vscode.Diagnostic) => severity === vscode.DiagnosticSeverity.Error;
      const first = vscode.languages.getDiagnostics(vscode.Uri.parse(uri)).find(isError);
      return reveal(uri, first?.range ?? new vscode.Range(0, 0, 0, 0));
    },
    showGoal: () => goals.reveal(),
    showObligations: () => vscode.commands.executeCommand("obligato.obligations.focus"),
    showOnlyOpen: () => obligations.filter(true),
    showAll: () => obligations.filter(false),
    setUpLlm: () => setUpLlm(secrets, connection),
    forgetKey: () => forgetKey(secrets),
    install: () => installer.install(),
    restart: () => connection.restart(),
    showLog: () => log.show(),
  };

  const registrations = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`obligato.ui.${name}`, async (argument: never) => {
      try {
        await command(argument);
      } catch (error) {
        void vscode.window.showErrorMessage(inert(messageOf(error)));
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}
