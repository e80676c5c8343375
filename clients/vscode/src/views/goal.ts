/** The goal panel, which follows the cursor. */

import * as vscode from "vscode";
import { isModel, type Models, openDocument } from "../models";
import { fromPosition, reveal } from "../positions";
import type { Goal, Place } from "../protocol";
import type { Connection } from "../server/connection";
import type { Statuses } from "../statuses";
import { messageOf } from "../text";
import type { GoalAction, GoalPage, ShownGoal } from "./messages";
import { Panel } from "./panel";
import type { TraceView } from "./trace";

const SETTLING_MILLISECONDS = 80;
const HINT = "Put the cursor on an event, invariant, property or assertion to see what has to be proved.";

function remarking(remark: string): GoalPage {
  return { goals: [], more: 0, remark, stale: false };
}

function withoutCommands(goal: Goal): ShownGoal {
  const fixes = goal.fixes.map(({ title, receipt }) => ({ title, receipt }));
  return { ...goal, fixes, commands: goal.commands.map(({ title }) => ({ title })) };
}

export class GoalView implements vscode.Disposable {
  private readonly panel: Panel<GoalPage, GoalAction>;
  private place: Place | undefined;
  private shown = { uri: "", goals: [] as Goal[] };
  /** Counts what would make an answer that is on its way the wrong one to show. */
  private epoch = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    extension: vscode.Uri,
    private readonly connection: Connection,
    statuses: Statuses,
    models: Models,
    private readonly traces: TraceView,
  ) {
    this.panel = new Panel(extension, "goal", remarking(HINT), (action) => this.act(action));
    this.subscriptions = [
      this.panel,
      this.panel.onDidAppear(() => this.schedule()),
      statuses.onDidChange(() => this.schedule()),
      models.onDidChange(() => this.invalidate()),
      connection.onDidChangeState(() => this.invalidate()),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
    ];
    this.follow(vscode.window.activeTextEditor);
  }

  /** Shows that place until the cursor next moves. */
  async reveal(place = this.place): Promise<void> {
    this.moveTo(place);
    await this.panel.reveal();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isModel(editor.document)) return;
    const textDocument = { uri: editor.document.uri.toString() };
    this.moveTo({ textDocument, position: fromPosition(editor.selection.active) });
  }

  private moveTo(place: Place | undefined): void {
    this.place = place;
    this.epoch++;
    this.schedule();
  }

  private invalidate(): void {
    this.epoch++;
    this.panel.show({ ...this.panel.page, stale: true });
    this.schedule();
  }

  private schedule(): void {
    if (!this.panel.isVisible) this.panel.show(remarking(""));
    else this.timer ??= setTimeout(() => void this.refresh(), SETTLING_MILLISECONDS);
  }

  private async refresh(): Promise<void> {
    this.timer = undefined;
    const { place, epoch } = this;
    const document = place && openDocument(place.textDocument.uri);
    const answer = document && (await this.connection.goals(place).catch(messageOf));
    if (epoch !== this.epoch) return;
    if (typeof answer === "string" || !answer?.goals.length || !document) {
      this.panel.show(remarking(typeof answer === "string" ? answer : HINT));
      return;
    }
    const { goals, more, version } = answer;
    this.shown = { uri: document.uri.toString(), goals };
    this.panel.show({ goals: goals.map(withoutCommands), more, remark: "", stale: version !== document.version });
  }

  private async act(action: GoalAction): Promise<void> {
    const goal = this.panel.page.goals.length ? this.shown.goals.find(({ id }) => id === action.goal) : undefined;
    if (!goal || this.panel.page.stale) return;
    if (action.kind === "trace") {
      await this.traces.open({ textDocument: { uri: this.shown.uri }, check: goal.id });
      return;
    }
    const isChosen = ({ title }: { title: string }) => title === action.title;
    if (action.kind === "condition") {
      const location = goal.conditions.find(isChosen)?.location;
      if (location) await reveal(location.uri, location.range, false);
      return;
    }
    const command = action.kind === "fix" ? goal.fixes.find(isChosen)?.command : goal.commands.find(isChosen);
    if (command) await this.connection.execute(command.command, ...((command.arguments ?? []) as unknown[]));
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
