/** The trace panel. Going on from a step is the same request with one more choice. */

import * as vscode from "vscode";
import { type Models, openDocument } from "../models";
import { reveal, shifted } from "../positions";
import type { Choice, Place, Step, Trace } from "../protocol";
import type { Connection } from "../server/connection";
import { messageOf } from "../text";
import type { TraceAction, TracePage } from "./messages";
import { Panel } from "./panel";

const HINT = "Run Obligato: Show Trace on a failure, or Obligato: Animate on a machine, module or process.";
const NO_RUN =
  "There is no run to show here. Put the cursor on a failure, or in a machine, module or process with no errors.";

const WHOLE_TRACE = Number.MAX_SAFE_INTEGER;

interface Path {
  keep?: number;
  choices?: Choice[];
  replay?: string[];
}

function remarking(remark: string): TracePage {
  return { trace: null, selected: 0, remark, stale: false };
}

function pathThrough(steps: Step[]): { keep: number; choices: Choice[] } {
  const choices = steps.flatMap(({ choice }) => (choice === null ? [] : [choice]));
  return { keep: steps.length - choices.length, choices };
}

export class TraceView implements vscode.Disposable {
  private readonly panel: Panel<TracePage, TraceAction>;
  private place: Place | undefined;
  private path: Path = {};
  private asking: vscode.CancellationTokenSource | undefined;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    extension: vscode.Uri,
    private readonly connection: Connection,
    models: Models,
  ) {
    this.panel = new Panel(extension, "trace", remarking(HINT), (action, isLatest) => this.act(action, isLatest));
    this.subscriptions = [
      this.panel,
      models.onDidChange((edit) => this.invalidate(edit)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.toString() === this.place?.textDocument.uri) this.clear();
      }),
    ];
  }

  async open(place: Place): Promise<void> {
    this.place = place;
    this.panel.show(remarking("Working out the run…"));
    await Promise.all([this.panel.reveal(), this.walk({})]);
  }

  private clear(): void {
    this.asking?.cancel();
    this.place = undefined;
    this.panel.show(remarking(HINT));
  }

  private invalidate(edit: vscode.TextDocumentChangeEvent | undefined): void {
    if (!this.place) return;
    this.asking?.cancel();
    if ("position" in this.place && edit?.document.uri.toString() === this.place.textDocument.uri) {
      this.place = { ...this.place, position: shifted(this.place.position, edit) };
    }
    this.panel.show({ ...this.panel.page, remark: "", stale: true });
  }

  /** Nothing if a later request or an edit overtakes this one. */
  private async ask(path: Path): Promise<Trace | undefined> {
    if (!this.place) return undefined;
    this.asking?.cancel();
    const { token } = (this.asking = new vscode.CancellationTokenSource());
    const document = openDocument(this.place.textDocument.uri);
    const answer = await this.connection.trace({ ...this.place, ...path }, token).catch(messageOf);
    if (token.isCancellationRequested) return undefined;
    if (typeof answer === "string") this.panel.show({ ...this.panel.page, remark: answer });
    else if (answer && answer.version === document?.version) return answer;
    else this.panel.show(remarking(NO_RUN));
    return undefined;
  }

  private async walk(path: Path): Promise<void> {
    const trace = await this.ask(path);
    if (!trace) return;
    const [start, ...others] = trace.steps.length || path.choices || path.replay ? [] : trace.enabled;
    if (start && !others.length) return this.walk({ keep: 0, choices: [start.choice] });
    // An edit may change the id of the check, and then the server goes by this.
    if (this.place) this.place = { ...this.place, position: trace.position };
    this.path = path.replay ? pathThrough(trace.steps) : path;
    this.panel.show({ trace, selected: trace.steps.length - 1, remark: "", stale: false });
  }

  /** The later steps stay on screen until the user takes another way. */
  private async select(trace: Trace, index: number): Promise<void> {
    const there = await this.ask(
      index === trace.steps.length - 1 ? this.path : pathThrough(trace.steps.slice(0, index + 1)),
    );
    if (!there) return;
    const { enabled, note } = there;
    this.panel.show({ trace: { ...trace, enabled, note }, selected: index, remark: "", stale: false });
  }

  private async act(action: TraceAction, isOnLatestPage: boolean): Promise<void> {
    const { trace, selected, stale } = this.panel.page;
    if (action.kind === "replay" && trace?.steps.length) {
      await this.walk({ replay: trace.steps.map(({ record }) => record) });
    } else if (!("index" in action)) {
      // The check may have no trace any more, and then the run starts where the model does.
      await this.walk({ keep: WHOLE_TRACE });
    } else if (!trace || stale || !isOnLatestPage) {
      return;
    } else if (action.kind === "select") {
      await this.select(trace, action.index);
    } else if (action.kind === "source") {
      const location = trace.steps[action.index]?.location;
      if (location) await reveal(location.uri, location.range);
    } else {
      const { keep, choices } = pathThrough(trace.steps.slice(0, selected + 1));
      const next = trace.enabled[action.index];
      if (next) await this.walk({ keep, choices: [...choices, next.choice] });
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
