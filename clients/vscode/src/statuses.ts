/** The verdicts that belong to the text on screen. Every view reads them here, so none can show an older one. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageserver-types";
import { type Models, openDocument } from "./models";
import { shifted } from "./positions";
import { isBeingRead, type Status } from "./protocol";
import type { Connection } from "./server/connection";

/** The same checks, in their new places, with no verdict. */
function awaited(status: Status, edit?: vscode.TextDocumentChangeEvent): Status {
  const moved = (range: Range) => (edit ? { start: shifted(range.start, edit), end: shifted(range.end, edit) } : range);
  return {
    ...status,
    state: status.state === "done" ? "running" : status.state,
    counts: { proved: 0, bounded: 0, failed: 0, unknown: 0, pending: status.checks.length },
    subjects: status.subjects.map(({ name, range }) => ({ name, range: moved(range), mark: "pending", text: "" })),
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
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(connection: Connection, models: Models) {
    this.subscriptions = [
      this.changed,
      connection.onStatus((status) => this.receive(status)),
      connection.onDidChangeState(() => {
        if (connection.state !== "running") this.byUri.clear();
        this.changed.fire();
      }),
      models.onDidChange((edit) => {
        const status = edit && this.of(edit.document);
        if (status) this.keep(awaited(status, edit));
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (this.byUri.delete(document.uri.toString())) this.changed.fire();
      }),
    ];
  }

  of(document: vscode.TextDocument): Status | undefined {
    return this.byUri.get(document.uri.toString());
  }

  all(): Status[] {
    return [...this.byUri.values()].sort((one, other) => one.uri.localeCompare(other.uri));
  }

  private receive(status: Status): void {
    const uri = vscode.Uri.parse(status.uri).toString();
    if (openDocument(uri)?.version !== status.version) return;
    const earlier = isBeingRead(status) ? this.byUri.get(uri) : undefined;
    this.keep(earlier ? awaited(earlier) : { ...status, uri });
  }

  private keep(status: Status): void {
    this.byUri.set(status.uri, status);
    this.changed.fire();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
