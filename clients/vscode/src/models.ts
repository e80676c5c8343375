/** Which documents are models, and when one of them changes. */

import * as vscode from "vscode";

const LANGUAGES = ["eventb", "rodin", "uclid", "pat"];
const SCHEMES = ["file", "untitled"];
const ENDINGS = ["eventb", "bumx", "bucx", "bum", "buc", "ucl", "csp"];
const IN_ANY_CASE = ENDINGS.map((ending) => ending.replace(/./g, (letter) => `[${letter}${letter.toUpperCase()}]`));
const READ_BY_THE_SERVER = `**/{${IN_ANY_CASE.map((ending) => `*.${ending}`).join()},obligato.toml}`;

export const MODELS = LANGUAGES.flatMap((language) => SCHEMES.map((scheme) => ({ language, scheme })));

export function isModel(document: vscode.TextDocument): boolean {
  return LANGUAGES.includes(document.languageId) && SCHEMES.includes(document.uri.scheme);
}

export function isReadByServer(uri: string): boolean {
  return uri.endsWith("/obligato.toml") || ENDINGS.some((ending) => uri.toLowerCase().endsWith(`.${ending}`));
}

export function openDocument(uri: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

/** VS Code keeps a document open for minutes after its tab has gone, if an extension has opened it. */
export function hasTab(uri: string): boolean {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  return inputs.some(
    (input) =>
      (input instanceof vscode.TabInputText && input.uri.toString() === uri) ||
      (input instanceof vscode.TabInputTextDiff && input.modified.toString() === uri),
  );
}

export class Models implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.TextDocumentChangeEvent | undefined>();
  /** With the edit, or with nothing for a change on disk or a dropped buffer. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor() {
    const watcher = vscode.workspace.createFileSystemWatcher(READ_BY_THE_SERVER);
    const changedOnDisk = (uri: vscode.Uri) => {
      const document = openDocument(uri.toString());
      if (!document || !isModel(document)) this.changed.fire(undefined);
    };
    this.subscriptions = [
      this.changed,
      watcher,
      watcher.onDidCreate(changedOnDisk),
      watcher.onDidChange(changedOnDisk),
      watcher.onDidDelete(changedOnDisk),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document.isDirty && isModel(document)) this.changed.fire(undefined);
      }),
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (event.contentChanges.length && isModel(event.document)) this.changed.fire(event);
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
