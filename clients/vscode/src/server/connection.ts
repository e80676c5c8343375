/** The life of the server's process, and the requests that go to it. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { serverEnvironment } from "../llm";
import { isReadByServer, MODELS, openDocument } from "../models";
import {
  type Goals,
  marked,
  type Place,
  type Status,
  type Synced,
  type Trace,
  type TraceRequest,
  type Workspace,
} from "../protocol";
import { asRange, openTab } from "../positions";
import { needsRestart, serverSettings } from "../settings";
import { inert, messageOf } from "../text";
import { ask, inertFailure, inertProgress, offerSetUp, tell } from "./dialogue";
import type { PrivateEnvironment } from "./environment";
import { locate, type Server } from "./locate";
import { pythonEnvironments } from "./python";

export type State = "restricted" | "missing" | "installing" | "starting" | "running" | "stopped";

export interface Hooks {
  approve(edit: lsp.WorkspaceEdit, label: string | undefined): Promise<boolean>;
  /** For the server's commands that show a place as plain text, where a panel does better. */
  panels: Record<string, (place: Place) => Promise<void>>;
}

const SIGNS = ["✓", "✓?", "≈", "✗", "?", "…"];
const LENS = "Show goal and trace";
const STATUS_FEATURE: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { obligato: { status: true, synced: true, workspace: true, llmSetUp: true } };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Connection implements vscode.Disposable {
  state: State = "starting";
  private client: lsp.LanguageClient | undefined;
  private transition = Promise.resolve();
  private isRestartQueued = false;
  private followsPython = false;
  private readonly stateChanged = new vscode.EventEmitter<State>();
  private readonly statusArrived = new vscode.EventEmitter<Status>();
  private readonly synced = new vscode.EventEmitter<Synced>();
  private readonly workspaceArrived = new vscode.EventEmitter<Workspace>();
  private readonly reportingFile = new vscode.EventEmitter<string>();
  readonly onDidChangeState = this.stateChanged.event;
  readonly onStatus = this.statusArrived.event;
  readonly onSynced = this.synced.event;
  readonly onWorkspace = this.workspaceArrived.event;
  /** The server is about to be told that the file with this URI was closed, or has changed on disk. */
  readonly onWillReportFile = this.reportingFile.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly own: PrivateEnvironment,
    private readonly secrets: vscode.SecretStorage,
    private readonly log: vscode.LogOutputChannel,
    private readonly hooks: Hooks,
  ) {
    this.subscriptions = [
      this.stateChanged,
      this.statusArrived,
      this.synced,
      this.workspaceArrived,
      this.reportingFile,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      secrets.onDidChange(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (event) => {
        if (needsRestart(event)) await this.restart();
      }),
    ];
  }

  /** Whatever `change` does to settings and secrets costs no restart of its own. */
  restart(change?: () => Promise<void>): Promise<void> {
    if (this.isRestartQueued && !change) return this.transition;
    this.isRestartQueued = true;
    return this.queue(async () => {
      try {
        await change?.();
      } catch (error) {
        void vscode.window.showErrorMessage(inert(messageOf(error)));
      }
      this.isRestartQueued = false;
      await this.shutDown("starting");
      await this.start();
    });
  }

  stop(state: State): Promise<void> {
    return this.queue(() => this.shutDown(state));
  }

  async request<Result>(method: string, parameters: object, token?: vscode.CancellationToken): Promise<Result> {
    if (!this.client || this.state !== "running") throw new Error("Obligato's server is not running.");
    return token ? this.client.sendRequest(method, parameters, token) : this.client.sendRequest(method, parameters);
  }

  async goals(place: Place): Promise<Goals | null> {
    const answer: Goals | null = await this.request("obligato/goal", place);
    return answer && { ...answer, goals: answer.goals.map(marked) };
  }

  trace(request: TraceRequest, token: vscode.CancellationToken): Promise<Trace | null> {
    return this.request("obligato/trace", request, token);
  }

  async execute(command: string, ...parameters: unknown[]): Promise<void> {
    await this.request(lsp.ExecuteCommandRequest.method, { command, arguments: parameters });
  }

  /** One start or stop at a time, so that two servers never run. */
  private queue(change: () => Promise<void>): Promise<void> {
    this.transition = this.transition.then(change).catch((error: unknown) => {
      this.log.error(messageOf(error));
      this.become("stopped");
    });
    return this.transition;
  }

  private become(state: State): void {
    this.state = state;
    void vscode.commands.executeCommand("setContext", "obligato.server", state);
    this.stateChanged.fire(state);
  }

  private async shutDown(state: State): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.become(state);
    if (client?.isRunning()) await client.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private async start(): Promise<void> {
    // A workspace can choose the active Python environment, and so the program that would run.
    if (!vscode.workspace.isTrusted) {
      this.become("restricted");
      return;
    }
    await this.followPython();
    const server = await locate(this.own);
    if (!server) {
      this.become("missing");
      return;
    }
    this.log.info(`Starting ${server.program}, from ${server.origin}`);
    this.client = this.clientOf(server, await serverEnvironment(this.secrets));
    await this.client.start().catch((error: unknown) => {
      const message = `Obligato's server did not start from ${server.origin}: ${messageOf(error)}`;
      void vscode.window.showErrorMessage(inert(message));
      throw error;
    });
  }

  private async followPython(): Promise<void> {
    const environments = this.followsPython ? undefined : await pythonEnvironments();
    if (!environments) return;
    this.followsPython = true;
    this.subscriptions.push(environments.onDidChangeActiveEnvironmentPath(() => this.restart()));
  }

  private clientOf(server: Server, env: NodeJS.ProcessEnv): lsp.LanguageClient {
    const program = { command: server.program, args: server.options, options: { env, cwd: homedir() } };
    const client = new lsp.LanguageClient("obligato", "Obligato", program, {
      documentSelector: MODELS,
      initializationOptions: serverSettings,
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      markdown: { isTrusted: false, supportHtml: false },
      middleware: this.middleware(),
    });
    const isCurrent = () => client === this.client;
    client.registerFeature(STATUS_FEATURE);
    const forward = <Message>(method: string, emitter: vscode.EventEmitter<Message>) =>
      client.onNotification(method, (message: Message) => {
        if (isCurrent()) emitter.fire(message);
      });
    forward("obligato/status", this.statusArrived);
    forward("obligato/synced", this.synced);
    forward("obligato/workspace", this.workspaceArrived);
    client.onNotification(
      "obligato/llmUnusable",
      (message: lsp.ShowMessageParams) => void offerSetUp(message, this.log),
    );
    client.onNotification(lsp.ShowMessageNotification.type, (message) => void tell(message, this.log));
    client.onRequest(lsp.ShowMessageRequest.type, ask);
    client.onDidChangeState(({ newState }) => {
      if (!isCurrent()) return;
      this.become(
        newState === lsp.State.Running ? "running" : newState === lsp.State.Starting ? "starting" : "stopped",
      );
    });
    return client;
  }

  private middleware(): lsp.Middleware {
    return {
      handleWorkDoneProgress: inertProgress,
      didClose: (document, next) => {
        this.reportingFile.fire(document.uri.toString());
        return next(document);
      },
      // VS Code keeps lenses and hints through an edit, and lenses even through a restart, so they hold no verdict.
      provideCodeLenses: async (document, token, next) =>
        (await next(document, token))?.flatMap(({ range, command }) =>
          command?.title.startsWith("✗") ? new vscode.CodeLens(range, { ...command, title: LENS }) : [],
        ),
      provideInlayHints: async (document, range, token, next) =>
        (await next(document, range, token))?.filter(
          ({ label }) => typeof label !== "string" || !SIGNS.includes(label),
        ),
      // The extension converts symbols itself. An answer from the server could only come second.
      provideOnTypeFormattingEdits: () => [],
      provideRenameEdits: (document, position, name, token, next) =>
        inertFailure(next(document, position, name, token)),
      executeCommand: (command, parameters, next): unknown => {
        if (command === "obligato.showAsText") return vscode.commands.executeCommand("obligato.ui.showAsText");
        const show = this.hooks.panels[command];
        if (!show) return inertFailure<unknown>(next(command, parameters));
        const [uri, line, character] = parameters as [string, number, number];
        return show({ textDocument: { uri }, position: { line, character } });
      },
      window: {
        showDocument: async ({ uri, selection, takeFocus }) => {
          await openTab(vscode.Uri.parse(uri), {
            selection: selection && asRange(selection),
            preserveFocus: !takeFocus,
          });
          return { success: true };
        },
      },
      workspace: {
        didChangeWatchedFile: (event, next) => {
          if (isReadByServer(event.uri) && !openDocument(event.uri)) this.reportingFile.fire(event.uri);
          return next(event);
        },
        configuration: ({ items }) => items.map(({ section }) => (section === "obligato" ? serverSettings() : null)),
        handleApplyEdit: async (parameters, next) =>
          (await this.hooks.approve(parameters.edit, parameters.label))
            ? next(parameters, new vscode.CancellationTokenSource().token)
            : { applied: false },
      },
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
