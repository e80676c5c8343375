/** Shows a larger edit as a diff, and lets it through only if the user agrees before any model changes. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { Models } from "./models";
import { asRange } from "./positions";
import { previewSetting } from "./settings";
import { inert } from "./text";

const SCHEME = "obligato-preview";
const MOST_LINES_UNSEEN = 3;
const STALE = "The text has changed since then, so nothing was edited.";

type Decision = "apply" | "discard" | "stale";
type FileEdits = [uri: string, edits: lsp.TextEdit[]];

function byFile(edit: lsp.WorkspaceEdit): FileEdits[] {
  if (!edit.documentChanges) return Object.entries(edit.changes ?? {});
  return edit.documentChanges
    .filter((change) => lsp.TextDocumentEdit.is(change))
    .map(({ textDocument, edits }) => [textDocument.uri, edits.filter((one) => lsp.TextEdit.is(one))]);
}

function linesTouched({ range, newText }: lsp.TextEdit): number {
  return Math.max(1, range.end.line - range.start.line, newText.trim().split("\n").length);
}

function needsPreview(files: FileEdits[]): boolean {
  const lines = files.flatMap(([, edits]) => edits).reduce((sum, edit) => sum + linesTouched(edit), 0);
  const isLarger = files.length > 1 || lines > MOST_LINES_UNSEEN;
  return lines > 0 && (previewSetting() === "always" || (previewSetting() === "larger" && isLarger));
}

function edited(document: vscode.TextDocument, edits: lsp.TextEdit[]): string {
  const spans = edits.map(({ range, newText }) => {
    const { start, end } = asRange(range);
    return { start: document.offsetAt(start), end: document.offsetAt(end), newText };
  });
  const text = document.getText();
  let [result, copied] = ["", 0];
  for (const { start, end, newText } of spans.sort((one, other) => one.start - other.start)) {
    result += text.slice(copied, start) + newText;
    copied = end;
  }
  return result + text.slice(copied);
}

function decision(title: string, staleness: Promise<Decision>): Promise<Decision> {
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { decision: Decision }>();
  list.items = [
    { label: "$(check) Apply", decision: "apply" },
    { label: "$(close) Discard", decision: "discard" },
  ];
  list.placeholder = title;
  list.ignoreFocusOut = true;
  list.show();
  const answer = new Promise<Decision>((resolve) => {
    list.onDidAccept(() => resolve(list.selectedItems[0]?.decision ?? "discard"));
    list.onDidHide(() => resolve("discard"));
  });
  return Promise.race([staleness, answer]).finally(() => {
    list.dispose();
  });
}

export class Preview implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.texts.get(uri.toString()) ?? "",
  });

  constructor(private readonly models: Models) {}

  async approve(edit: lsp.WorkspaceEdit, label = "Obligato's edit"): Promise<boolean> {
    const files = byFile(edit);
    if (!needsPreview(files)) return true;
    const [listeners, copies]: [vscode.Disposable[], string[]] = [[], []];
    // The edit was verified against every model that was read, not only against those that it changes.
    const staleness = new Promise<Decision>((resolve) =>
      this.models.onDidChange(() => resolve("stale"), null, listeners),
    );
    const title = `Preview: ${inert(label)}`;
    const copy = (of: vscode.Uri, text: string) => {
      const uri = of.with({ scheme: SCHEME, query: String(++this.count) });
      this.texts.set(uri.toString(), text);
      copies.push(uri.toString());
      return uri;
    };
    try {
      const documents = files.map(async ([uri, edits]) => {
        const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
        return [document.uri, copy(document.uri, document.getText()), copy(document.uri, edited(document, edits))];
      });
      const diffs = await Promise.all(documents);
      await (diffs.length > 1
        ? vscode.commands.executeCommand("vscode.changes", title, diffs)
        : vscode.commands.executeCommand("vscode.diff", diffs[0]?.[1], diffs[0]?.[2], title, { preview: false }));
      const chosen = await decision(title, staleness);
      await this.close(title);
      const final = await Promise.race([staleness, Promise.resolve(chosen)]);
      if (final === "stale" && chosen !== "discard") void vscode.window.showWarningMessage(STALE);
      return final === "apply";
    } finally {
      vscode.Disposable.from(...listeners).dispose();
      for (const uri of copies) this.texts.delete(uri);
    }
  }

  private async close(title: string): Promise<void> {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(title)));
  }

  dispose(): void {
    this.provider.dispose();
  }
}
