import * as vscode from "vscode";
import { isModel } from "../models";
import { countsBy, isSettled, MARKS, type Status } from "../protocol";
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

/** The state of several files is the first of these that one of them has. */
const STATES = ["paused", "running", "waiting", "done"] as const;

function lookOf(statuses: readonly Status[], isIncomplete = false): Look {
  const total = (count: (status: Status) => number) => statuses.reduce((sum, status) => sum + count(status), 0);
  const [counts, errors] = [countsBy((mark) => total(({ counts }) => counts[mark])), total(({ errors }) => errors)];
  const state = STATES.find((wanted) => statuses.some(({ state }) => state === wanted)) ?? "running";
  const isFailure = counts.failed + errors > 0;
  const look = { text: summary({ counts, errors, state }), command: "obligato.ui.showObligations", isFailure };
  if (state === "paused") {
    return { ...look, icon: "debug-pause", text: `${look.text} (paused)`, command: "obligato.ui.resume" };
  }
  if (state === "waiting" && counts.pending) return { ...look, icon: "play", command: "obligato.ui.verify" };
  if (state === "running") return { ...look, icon: "sync~spin" };
  if (isFailure) return { ...look, icon: "error" };
  const isProved = !isIncomplete && counts.proved > 0 && statuses.every(isSettled);
  return { ...look, icon: isProved ? "check" : "circle-large-outline" };
}

function lookOfWorkspace(statuses: Statuses): Look {
  const [all, { isSearching, more }] = [statuses.listed(), statuses.coverage];
  const look = lookOf(all, more > 0);
  const left = more ? ` (${more} more not verified)` : "";
  return {
    ...look,
    icon: isSearching ? "sync~spin" : look.icon,
    text: `${counted(all.length, "model")}: ${look.text}${left}`,
  };
}

function draw(item: vscode.StatusBarItem, look: Look | undefined): void {
  if (!look) {
    item.hide();
    return;
  }
  item.text = `$(${look.icon}) ${look.text}`;
  item.command = look.command;
  item.backgroundColor = look.isFailure ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  item.show();
}

/** One item counts the checks of the file on screen. Another counts those of all models, if there are others. */
export function showCounts(connection: Connection, statuses: Statuses): vscode.Disposable {
  const ofFile = vscode.window.createStatusBarItem("counts", vscode.StatusBarAlignment.Left, 0);
  const ofWorkspace = vscode.window.createStatusBarItem("workspace", vscode.StatusBarAlignment.Left, -1);
  Object.assign(ofFile, { name: "Obligato: This File", tooltip: "Obligato: the checks of this file" });
  Object.assign(ofWorkspace, { name: "Obligato: All Models", tooltip: "Obligato: the checks of all models" });
  const drawBoth = () => {
    const active = vscode.window.activeTextEditor?.document;
    const document = active && isModel(active) ? active : undefined;
    const status = document && statuses.of(document);
    draw(ofFile, document && (status ? lookOf([status]) : WITHOUT_VERDICTS[connection.state]));
    const hasOthers = statuses.listed().some(({ uri }) => uri !== document?.uri.toString());
    draw(ofWorkspace, hasOthers ? lookOfWorkspace(statuses) : undefined);
  };
  drawBoth();
  return vscode.Disposable.from(
    ofFile,
    ofWorkspace,
    statuses.onDidChange(drawBoth),
    vscode.window.onDidChangeActiveTextEditor(drawBoth),
    vscode.workspace.onDidOpenTextDocument(drawBoth),
  );
}
