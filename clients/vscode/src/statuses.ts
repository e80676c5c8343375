/** The verdicts that belong to the text on screen. Every view reads them here, so none can show an older one. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageserver-types";
import { type Models, openDocument } from "./models";
import { shifted } from "./positions";
import { countsOf, isBeingRead, marked, type Status, type Synced } from "./protocol";
import type { Connection } from "./server/connection";

/** The same checks, in their new places, with no verdict. */
function awaited(status: Status, edit?: vscode.TextDocumentChangeEvent): Status {
  const moved = (range: Range) => (edit ? { start: shifted(range.start, edit), end: shifted(range.end, edit) } : range);
  return {
    ...status,
    state: status.state === "done" ? "running" : status.state,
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

export class Statuses implements vscode.Disposable {
  private readonly byUri = new Map<string, Status>();
  /** The changes that the server has not confirmed yet: the version of an edit, or null for any other change. */
  private readonly unconfirmed = new Map<string, number | null>();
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
      connection.onWillReportFile((uri) => this.noteChange(uri, null)),
      connection.onDidChangeState(() => {
        this.unconfirmed.clear();
        if (connection.state !== "running") this.byUri.clear();
        this.changed.fire();
      }),
      models.onDidChange((edit) => edit && this.noteEdit(edit)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (this.byUri.delete(document.uri.toString())) this.changed.fire();
      }),
    ];
  }

  of(document: vscode.TextDocument): Status | undefined {
    const status = this.byUri.get(document.uri.toString());
    return status && this.shown(status);
  }

  all(): Status[] {
    const statuses = [...this.byUri.values()].map((status) => this.shown(status));
    return statuses.sort((one, other) => one.uri.localeCompare(other.uri));
  }

  /** Any model may rest on one that has changed, until the server has said which do. */
  private shown(status: Status): Status {
    if (!this.unconfirmed.size) return status;
    const pending = this.withheld.get(status) ?? awaited(status);
    this.withheld.set(status, pending);
    return pending;
  }

  private receive(sent: Status): void {
    const uri = vscode.Uri.parse(sent.uri).toString();
    if (openDocument(uri)?.version !== sent.version) return;
    const earlier = isBeingRead(sent) ? this.byUri.get(uri) : undefined;
    const [checks, subjects] = [sent.checks.map(marked), sent.subjects.map(marked)];
    this.byUri.set(uri, earlier ? awaited(earlier) : { ...sent, uri, checks, subjects, counts: countsOf(checks) });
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
    this.unconfirmed.set(uri, version);
    this.changed.fire();
  }

  private confirm({ uris, version }: Synced): void {
    const confirmed = uris.filter((uri) => {
      const noted = this.unconfirmed.get(uri);
      return noted === version || (typeof noted === "number" && version !== null && version > noted);
    });
    for (const uri of confirmed) this.unconfirmed.delete(uri);
    if (confirmed.length) this.changed.fire();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
