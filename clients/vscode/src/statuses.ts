/** The verdicts that belong to the text on screen. Every view reads them here, so none can show an older one. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageserver-types";
import { hasTab, isModel, type Models, openDocument } from "./models";
import { shifted } from "./positions";
import { countsOf, isBeingRead, marked, type Status, type Synced, type Workspace } from "./protocol";
import type { Connection } from "./server/connection";
import { scopeSetting } from "./settings";

/** The statuses of closed models come many in a row, and the views are drawn once for so long a burst. */
const BURST_MILLISECONDS = 250;

/** The same checks, in their new places, with no verdict. */
function awaited(status: Status, edit?: vscode.TextDocumentChangeEvent): Status {
  const moved = (range: Range) => (edit ? { start: shifted(range.start, edit), end: shifted(range.end, edit) } : range);
  return {
    ...status,
    state: status.state === "done" ? "running" : status.state,
    errors: 0,
    counts: { ...countsOf([]), pending: status.checks.length },
    subjects: status.subjects.map(({ name, range }) => ({
      name,
      range: moved(range),
      mark: "pending",
      standing: "pending",
      text: "",
    })),
    checks: status.checks.map((check) => ({
      ...check,
      range: moved(check.range),
      mark: "pending",
      standing: "pending",
      reason: "",
    })),
    machines: status.machines.map(({ name, range }) => ({ name, range: moved(range) })),
  };
}

function unread(uri: string): Status {
  const lists = { subjects: [], checks: [], machines: [], shadowed: [] };
  return { ...lists, uri, version: null, state: "running", errors: 0, counts: countsOf([]) };
}

/** The server spells a URI in its own way, unless the file is open. */
function normalised(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

function isInWorkspace(uri: string): boolean {
  return vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri)) !== undefined;
}

function openModel(uri: string): vscode.TextDocument | undefined {
  const document = openDocument(uri);
  return document && isModel(document) ? document : undefined;
}

export class Statuses implements vscode.Disposable {
  private readonly byUri = new Map<string, Status>();
  /** The changes that the server has not confirmed yet: the version of an edit, or null for any other change. */
  private readonly unconfirmed = new Map<string, number | null>();
  /** Whether the server is looking for models, and how many it has left out. */
  coverage = { isSearching: false, more: 0 };
  private timer: NodeJS.Timeout | undefined;
  private readonly withheld = new WeakMap<Status, Status>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly connection: Connection,
    models: Models,
  ) {
    this.subscriptions = [
      this.changed,
      connection.onStatus((status) => this.receive(status)),
      connection.onSynced((synced) => this.confirm(synced)),
      connection.onWorkspace((workspace) => this.adopt(workspace)),
      connection.onWillReportFile((uri) => this.noteChange(uri, null)),
      connection.onDidChangeState(() => {
        this.unconfirmed.clear();
        if (connection.state !== "running") {
          this.byUri.clear();
          this.coverage = { isSearching: false, more: 0 };
        }
        this.changed.fire();
      }),
      vscode.window.tabGroups.onDidChangeTabs(() => this.changed.fire()),
      models.onDidChange((edit) => edit && this.noteEdit(edit)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        const status = this.byUri.get(document.uri.toString());
        // The server will say whether it goes on with the file.
        if (status && status.version !== null) this.byUri.set(status.uri, { ...awaited(status), version: null });
      }),
    ];
  }

  of(document: vscode.TextDocument): Status | undefined {
    const status = this.byUri.get(document.uri.toString());
    return status && status.version !== null ? this.shown(status) : undefined;
  }

  /** The models to list. One outside the workspace counts only while it has a tab. */
  listed(): Status[] {
    const isListed = ({ uri, version }: Status) =>
      version === null || hasTab(uri) || (scopeSetting() === "workspace" && isInWorkspace(uri));
    return [...this.byUri.values()].filter(isListed).map((status) => this.shown(status));
  }

  /** Any model may rest on one that has changed, until the server has said which do. */
  private shown(status: Status): Status {
    if (!this.unconfirmed.size) return status;
    const pending = this.withheld.get(status) ?? awaited(status);
    this.withheld.set(status, pending);
    return pending;
  }

  private receive(sent: Status): void {
    const uri = normalised(sent.uri);
    if ((openModel(uri)?.version ?? null) !== sent.version) return;
    const earlier = isBeingRead(sent) ? this.byUri.get(uri) : undefined;
    const [checks, subjects] = [sent.checks.map(marked), sent.subjects.map(marked)];
    this.byUri.set(
      uri,
      earlier
        ? { ...awaited(earlier), version: sent.version }
        : { ...sent, uri, checks, subjects, counts: countsOf(checks) },
    );
    if (sent.version !== null) this.changed.fire();
    else this.timer ??= setTimeout(() => this.endBurst(), BURST_MILLISECONDS);
  }

  private endBurst(): void {
    this.timer = undefined;
    this.changed.fire();
  }

  private adopt({ closed, outdated, isSearching, more }: Workspace): void {
    const [listed, stale] = [new Set(closed.map(normalised)), new Set(outdated.map(normalised))];
    for (const [uri, status] of this.byUri) {
      if (status.version !== null) continue;
      if (!listed.has(uri) && !openModel(uri)) this.byUri.delete(uri);
      else if (stale.has(uri)) this.byUri.set(uri, awaited(status));
    }
    for (const uri of listed) {
      if (!this.byUri.has(uri)) this.byUri.set(uri, unread(uri));
    }
    this.coverage = { isSearching, more };
    this.changed.fire();
  }

  private noteEdit(edit: vscode.TextDocumentChangeEvent): void {
    const uri = edit.document.uri.toString();
    const status = this.byUri.get(uri);
    if (status) this.byUri.set(uri, awaited(status, edit));
    this.noteChange(uri, edit.document.version);
  }

  private noteChange(uri: string, version: number | null): void {
    if (this.connection.state !== "running") return;
    const wasShowing = !this.unconfirmed.size;
    this.unconfirmed.set(uri, version);
    if (wasShowing) this.changed.fire();
  }

  private confirm({ uris, version }: Synced): void {
    const confirmed = uris.filter((uri) => {
      const noted = this.unconfirmed.get(uri);
      return noted === version || (typeof noted === "number" && version !== null && version > noted);
    });
    for (const uri of confirmed) this.unconfirmed.delete(uri);
    if (confirmed.length && !this.unconfirmed.size) this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
