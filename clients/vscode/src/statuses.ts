/** The verdicts that belong to the text on screen. Every view reads them here, so none can show an older one. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageserver-types";
import { type Models, openDocument } from "./models";
import { shifted } from "./positions";
import { countsOf, isBeingRead, marked, type Status } from "./protocol";
import type { Connection } from "./server/connection";

/** Longer than the language client holds back the news of a change on disk. */
const SETTLING_MILLISECONDS = 400;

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
  /** The server's latest for each model that may rest on a change which the server has not yet answered for. */
  private readonly withheld = new Map<string, Status>();
  private changes = 0;
  private timer: NodeJS.Timeout | undefined;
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
      connection.onDidChangeState(() => {
        if (connection.state !== "running") this.drop([...this.byUri.keys()]);
        else this.changed.fire();
      }),
      models.onDidChange((edit) => this.doubt(edit)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (!this.of(document)) return;
        this.drop([document.uri.toString()]);
        this.doubt(undefined); // Unsaved text may have gone with it.
      }),
    ];
  }

  of(document: vscode.TextDocument): Status | undefined {
    return this.byUri.get(document.uri.toString());
  }

  all(): Status[] {
    return [...this.byUri.values()].sort((one, other) => one.uri.localeCompare(other.uri));
  }

  private receive(sent: Status): void {
    const uri = vscode.Uri.parse(sent.uri).toString();
    if (openDocument(uri)?.version !== sent.version) return;
    const earlier = isBeingRead(sent) ? this.byUri.get(uri) : undefined;
    const [checks, subjects] = [sent.checks.map(marked), sent.subjects.map(marked)];
    const status = earlier ? awaited(earlier) : { ...sent, uri, checks, subjects, counts: countsOf(checks) };
    if (this.withheld.has(uri)) this.withheld.set(uri, status);
    else this.keep(status);
  }

  /** Any other model may rest on the one that changed, and no version number tells of that. */
  private doubt(edit: vscode.TextDocumentChangeEvent | undefined): void {
    for (const [uri, status] of this.byUri) {
      const isEdited = uri === edit?.document.uri.toString();
      if (isEdited) this.withheld.delete(uri);
      else if (!this.withheld.has(uri)) this.withheld.set(uri, status);
      this.byUri.set(uri, awaited(status, isEdited ? edit : undefined));
    }
    this.changed.fire();
    const change = ++this.changes;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      for (const uri of this.withheld.keys()) this.confirm(uri, change).catch(() => undefined);
    }, SETTLING_MILLISECONDS);
  }

  /** The server answers a request only after it has sent the status that takes all earlier changes into account. */
  private async confirm(uri: string, change: number): Promise<void> {
    await this.connection.goals({ textDocument: { uri }, check: "none" });
    const status = this.withheld.get(uri);
    if (!status || change !== this.changes) return;
    this.withheld.delete(uri);
    this.keep(status);
  }

  private keep(status: Status): void {
    this.byUri.set(status.uri, status);
    this.changed.fire();
  }

  private drop(uris: string[]): void {
    for (const uri of uris) {
      this.byUri.delete(uri);
      this.withheld.delete(uri);
    }
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
