import * as vscode from "vscode";
import type { Position, Range } from "vscode-languageserver-types";

export function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function fromPosition({ line, character }: vscode.Position): Position {
  return { line, character };
}

/** Keeps a position on its line through an edit. Its column may be off. */
export function shifted(position: Position, edit: vscode.TextDocumentChangeEvent): Position {
  let { line } = position;
  for (const { range, text } of edit.contentChanges) {
    if (range.end.isBeforeOrEqual(new vscode.Position(line, position.character))) {
      line += text.split("\n").length - 1 - (range.end.line - range.start.line);
    } else {
      line = Math.min(line, range.start.line);
    }
  }
  return { line, character: position.character };
}

/** `showTextDocument` would keep the document open for minutes after its tab has gone, and even after its file has. */
export async function openTab(uri: vscode.Uri, options: vscode.TextDocumentShowOptions): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", uri, options);
}

export async function reveal(uri: string, range: Range, preserveFocus = true): Promise<void> {
  const visible = vscode.window.visibleTextEditors.find((editor) => editor.document.uri.toString() === uri);
  const options = { selection: asRange(range), viewColumn: visible?.viewColumn, preserveFocus };
  await openTab(vscode.Uri.parse(uri), options);
}
