import * as vscode from "vscode";
import { isModel } from "../models";
import { MARKS, type Status } from "../protocol";
import type { Connection, State } from "../server/connection";
import type { Statuses } from "../statuses";
import { counted } from "../text";

interface Look {
  icon: string;
  text: string;
  command: string;
  isFailure?: boolean;
}

const WITHOUT_VERDICTS: Record<State, Look> = {
  restricted: { icon: "shield", text: "Obligato: workspace not trusted", command: "workbench.trust.manage" },
  missing: { icon: "cloud-download", text: "Obligato: install the server", command: "obligato.ui.install" },
  installing: { icon: "sync~spin", text: "Obligato: installing", command: "obligato.ui.showLog" },
  starting: { icon: "sync~spin", text: "Obligato: starting", command: "obligato.ui.showLog" },
  running: { icon: "sync~spin", text: "Obligato: reading", command: "obligato.ui.showLog" },
  stopped: { icon: "debug-disconnect", text: "Obligato: stopped", command: "obligato.ui.restart", isFailure: true },
};

export function summary({ counts, errors, state }: Pick<Status, "counts" | "errors" | "state">): string {
  const parts = MARKS.filter((mark) => counts[mark]).map((mark) => `${counts[mark]} ${mark}`);
  const ifNone = state === "running" ? "reading" : "nothing to prove";
  return [...(errors ? [counted(errors, "error")] : []), ...parts].join(", ") || ifNone;
}

function lookOf(status: Status): Look {
  const { counts, state } = status;
  const isFailure = counts.failed + status.errors > 0;
  const look = { text: summary(status), command: "obligato.ui.showObligations", isFailure };
  if (state === "paused") {
    return { ...look, icon: "debug-pause", text: `${look.text} (paused)`, command: "obligato.ui.resume" };
  }
  if (state === "waiting" && counts.pending) return { ...look, icon: "play", command: "obligato.ui.verify" };
  if (state === "running") return { ...look, icon: "sync~spin" };
  if (isFailure) return { ...look, icon: "error" };
  // A property can rest on something open in another file, although all of this file's checks are proved.
  const isSettled = [...status.checks, ...status.subjects].every(({ mark }) => mark === "proved");
  return { ...look, icon: isSettled && counts.proved ? "check" : "circle-large-outline" };
}

export function showCounts(connection: Connection, statuses: Statuses): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("counts", vscode.StatusBarAlignment.Left);
  item.name = "Obligato";
  const draw = () => {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isModel(document)) {
      item.hide();
      return;
    }
    const status = statuses.of(document);
    const look = status ? lookOf(status) : WITHOUT_VERDICTS[connection.state];
    item.text = `$(${look.icon}) ${look.text}`;
    item.command = look.command;
    item.tooltip = status && "Obligato: the checks of this file";
    item.backgroundColor = look.isFailure ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  };
  draw();
  return vscode.Disposable.from(
    item,
    statuses.onDidChange(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
    vscode.workspace.onDidOpenTextDocument(draw),
  );
}
