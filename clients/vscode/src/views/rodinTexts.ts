/** Shows one of Rodin's XML files as Event-B text that cannot be edited, and offers that above the XML. */

import * as vscode from "vscode";
import type { Models } from "../models";
import { openTab } from "../positions";
import type { Connection } from "../server/connection";

const SCHEME = "obligato-text";

/** The ending gives the text its colours. */
function textUriOf(xml: vscode.Uri): vscode.Uri {
  return xml.with({ scheme: SCHEME, path: `${xml.path}.eventb`, query: xml.toString() });
}

function lenses(xml: vscode.Uri, isText: boolean): vscode.CodeLens[] {
  const commands = [
    ...(isText ? [] : [{ title: "Show as text", command: "obligato.ui.showAsText" }]),
    { title: "Import the project as text, to edit it", command: "obligato.ui.importRodin", arguments: [xml] },
  ];
  return commands.map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command));
}

export class RodinTexts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly connection: Connection,
    models: Models,
  ) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.textOf(vscode.Uri.parse(uri.query)),
      }),
      vscode.languages.registerCodeLensProvider([{ language: "rodin", scheme: "file" }, { scheme: SCHEME }], {
        provideCodeLenses: ({ uri }) =>
          uri.scheme === SCHEME ? lenses(vscode.Uri.parse(uri.query), true) : lenses(uri, false),
      }),
      models.onDidChange((edit) => {
        if (!edit || edit.document.languageId === "rodin") this.refresh();
      }),
      connection.onDidChangeState((state) => state === "running" && this.refresh()),
    ];
  }

  async show(xml: vscode.TextDocument): Promise<void> {
    await openTab(textUriOf(xml.uri), { preview: false });
  }

  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME) this.changed.fire(uri);
    }
  }

  private async textOf(xml: vscode.Uri): Promise<string> {
    if (this.connection.state !== "running") return "// Obligato's server is not running.\n";
    const textDocument = { uri: (await vscode.workspace.openTextDocument(xml)).uri.toString() };
    const answer = await this.connection.request<{ text: string } | null>("obligato/text", { textDocument });
    return answer?.text ?? "// This file cannot be shown as text.\n";
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
