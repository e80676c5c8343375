/** The tree of checks, by file, component and event. */

import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { type Check, countsOf, isSettled, type Mark, markOf, type Status, worst } from "../protocol";
import type { Statuses } from "../statuses";
import { counted } from "../text";
import { iconOf } from "./gutter";
import { summary } from "./statusBar";

export interface Obligation {
  uri: string;
  check: Check;
}

/** The rows below a file are made only when VS Code asks for them. */
type Node = vscode.TreeItem & { children?: () => Node[]; obligation?: Obligation };

const ONLY_OPEN = "obligato.onlyOpen";
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** What only waits for another check is left out, unless that check is in no list here. */
function openAmong(checks: Check[]): Check[] {
  const unproved = checks.filter(({ mark }) => mark !== "proved");
  const causes = unproved.filter(({ mark }) => mark !== "conditional");
  return causes.length ? causes : unproved;
}

function grouped(checks: Check[], key: "component" | "group"): [string, Check[]][] {
  const groups = new Map<string, Check[]>();
  for (const check of checks) {
    const group = groups.get(check[key]);
    if (group) group.push(check);
    else groups.set(check[key], [check]);
  }
  return [...groups];
}

/** Less the name of its group, which is on the row above. */
function shortName({ name, group }: Check): string {
  if (name.startsWith(`${group}/`)) return name.slice(group.length + 1);
  return name.endsWith(`/${group}`) ? name.slice(0, -group.length - 1) : name;
}

function tally(checks: Check[]): string {
  return summary({ counts: countsOf(checks), errors: 0, state: "done" });
}

export class Obligations implements vscode.Disposable {
  private onlyOpen = false;
  private state = { failed: -1, isPaused: false };
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view = vscode.window.createTreeView<Node>("obligato.obligations", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (node) => node,
      getChildren: (node) => (node ? node.children?.() : this.files()),
    },
  });
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly statuses: Statuses,
  ) {
    this.subscriptions = [statuses.onDidChange(() => this.draw())];
    void this.filter(context.workspaceState.get(ONLY_OPEN, false));
  }

  async filter(onlyOpen: boolean): Promise<void> {
    this.onlyOpen = onlyOpen;
    this.draw();
    await vscode.commands.executeCommand("setContext", ONLY_OPEN, onlyOpen);
    await this.context.workspaceState.update(ONLY_OPEN, onlyOpen);
  }

  private draw(): void {
    const all = this.statuses.listed();
    const failed = all.reduce((sum, status) => sum + status.counts.failed, 0);
    const isPaused = all.some(({ state }) => state === "paused");
    this.view.description = this.onlyOpen ? "only open" : "";
    if (failed !== this.state.failed) this.view.badge = { value: failed, tooltip: counted(failed, "failed check") };
    if (isPaused !== this.state.isPaused)
      void vscode.commands.executeCommand("setContext", "obligato.paused", isPaused);
    this.state = { failed, isPaused };
    this.changed.fire();
  }

  private files(): Node[] {
    const all = this.statuses.listed().sort((one, other) => one.uri.localeCompare(other.uri));
    const shown = this.onlyOpen && all.length > 1 ? all.filter((status) => !isSettled(status)) : all;
    const names = new Map<string, number>();
    for (const { uri } of shown) names.set(basename(uri), (names.get(basename(uri)) ?? 0) + 1);
    return shown.map((status) => this.file(status, names.get(basename(status.uri)) === 1));
  }

  private file(status: Status, hasUniqueName: boolean): Node {
    const uri = vscode.Uri.parse(status.uri);
    const folder = dirname(vscode.workspace.asRelativePath(uri));
    const isTroubled = status.errors + status.counts.failed + status.counts.unknown > 0;
    const collapsibleState = isTroubled || status.version !== null ? Expanded : Collapsed;
    return {
      id: JSON.stringify([status.uri, collapsibleState]),
      label: hasUniqueName ? basename(uri.path) : vscode.workspace.asRelativePath(uri),
      description: folder === "." || !hasUniqueName ? summary(status) : `${summary(status)} · ${folder}`,
      tooltip: uri.fsPath,
      iconPath: this.icon(markOf(status)),
      collapsibleState,
      children: () => [...this.errors(status), ...this.components(status)],
    };
  }

  private errors({ uri, errors }: Status): Node[] {
    const command = { title: "Show", command: "obligato.ui.revealError", arguments: [uri] };
    const look = { label: counted(errors, "error"), iconPath: this.icon("failed") };
    return errors ? [{ ...look, description: "some checks may be missing", command }] : [];
  }

  private components(status: Status): Node[] {
    const shown = new Set(this.onlyOpen ? openAmong(status.checks) : status.checks);
    const components = grouped(status.checks, "component").filter(([, checks]) => checks.some((one) => shown.has(one)));
    return components.flatMap(([name, checks]) => {
      const id = JSON.stringify([status.uri, "component", name]);
      const groups = grouped(checks, "group").flatMap(([group, own]) => this.group(status, shown, id, group, own));
      const look = { label: name, description: tally(checks), iconPath: new vscode.ThemeIcon("symbol-module") };
      // CSP# has no components, so there the file stands for one.
      return name && name !== basename(vscode.Uri.parse(status.uri).path)
        ? { ...look, id, collapsibleState: Expanded, children: () => groups }
        : groups;
    });
  }

  private group(status: Status, shown: Set<Check>, parent: string, name: string, checks: Check[]): Node[] {
    const children = checks.filter((check) => shown.has(check)).map((check) => this.leaf(status.uri, check));
    if (!name || !children.length || (checks.length === 1 && checks[0]?.name === name)) return children;
    // While there are errors, some of the group's checks may be missing.
    const mark = worst([...checks.map((check) => check.mark), status.errors ? "unknown" : "proved"]);
    const isTroubled = checks.some((check) => check.mark === "failed" || check.mark === "unknown");
    const collapsibleState = isTroubled || this.onlyOpen ? Expanded : Collapsed;
    // VS Code keeps the folding of an id that it has seen, so a group that starts to fail needs a new one to open.
    const id = JSON.stringify([parent, name, collapsibleState]);
    const look = { label: name, description: tally(checks), iconPath: this.icon(mark) };
    return [{ ...look, id, collapsibleState, children: () => children }];
  }

  private leaf(uri: string, check: Check): Node {
    const obligation = { uri, check };
    return {
      id: JSON.stringify([uri, check.id]),
      label: shortName(check),
      description: check.mark === "conditional" ? check.reason : check.standing,
      tooltip: [`${check.name} is ${check.standing}`, check.reason].filter(Boolean).join(": "),
      iconPath: this.icon(check.mark),
      contextValue: check.mark,
      command: { title: "Show", command: "obligato.ui.reveal", arguments: [obligation] },
      obligation,
    };
  }

  private icon(mark: Mark): vscode.Uri {
    return iconOf(this.context.extensionUri, mark);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.view, this.changed).dispose();
  }
}
