/** A webview that runs one script of ours and nothing else. Its content travels as data, never as HTML. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { inert, messageOf } from "../text";
import type { Answer, Shown } from "./messages";

export class Panel<Page, Action> implements vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private shown: Shown<Page>;
  private readonly appeared = new vscode.EventEmitter<void>();
  readonly onDidAppear = this.appeared.event;
  private readonly registration: vscode.Disposable;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly name: "goal" | "trace",
    first: Page,
    private readonly act: (action: Action, isOnLatestPage: boolean) => Promise<void>,
  ) {
    this.shown = { serial: 0, page: first };
    this.registration = vscode.window.registerWebviewViewProvider(`obligato.${name}`, {
      resolveWebviewView: (view) => this.attach(view),
    });
  }

  get page(): Page {
    return this.shown.page;
  }

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  show(page: Page): void {
    if (JSON.stringify(page) === JSON.stringify(this.page)) return;
    this.shown = { serial: this.shown.serial + 1, page };
    void this.view?.webview.postMessage(this.shown);
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`obligato.${this.name}.focus`, { preserveFocus: true });
  }

  private attach(view: vscode.WebviewView): void {
    const localResourceRoots = ["dist", "media"].map((folder) => vscode.Uri.joinPath(this.extension, folder));
    this.view = view;
    view.onDidDispose(() => (this.view = undefined));
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    view.webview.onDidReceiveMessage((answer: Answer<Action>) => this.receive(answer));
    view.webview.html = this.html(view.webview);
  }

  private receive(answer: Answer<Action>): void {
    if (answer === "ready") {
      // A hidden view loses its content, so this comes each time that it is shown.
      void this.view?.webview.postMessage(this.shown);
      this.appeared.fire();
    } else {
      this.act(answer.action, answer.serial === this.shown.serial).catch((error: unknown) =>
        vscode.window.showErrorMessage(inert(messageOf(error))),
      );
    }
  }

  private html(webview: vscode.Webview): string {
    const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.extension, file)).toString();
    const nonce = randomUUID();
    const policy = [
      "default-src 'none'",
      `script-src 'nonce-${nonce}'`,
      `style-src ${webview.cspSource}`,
      `img-src ${webview.cspSource}`,
      "base-uri 'none'",
      "form-action 'none'",
    ];
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
          <link rel="stylesheet" href="${address("media/panels.css")}">
        </head>
        <body>
          <main id="${this.name}"></main>
          <script nonce="${nonce}" src="${address(`dist/${this.name}.js`)}"></script>
        </body>
      </html>`;
  }

  dispose(): void {
    vscode.Disposable.from(this.registration, this.appeared).dispose();
  }
}
