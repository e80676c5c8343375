/** The status of each event and property in words, at the end of its line. */

import * as vscode from "vscode";
import { MARKS, type Mark, type Subject, worst } from "../protocol";
import type { Statuses } from "../statuses";

const COLOURS: Record<Mark, string> = {
  failed: "editorError.foreground",
  unknown: "editorWarning.foreground",
  pending: "editorCodeLens.foreground",
  conditional: "editorCodeLens.foreground",
  bounded: "editorInfo.foreground",
  proved: "editorCodeLens.foreground",
};

function byLine(subjects: Subject[]): Map<number, Subject[]> {
  const lines = new Map<number, Subject[]>();
  for (const subject of subjects) {
    const { line } = subject.range.start;
    lines.set(line, [...(lines.get(line) ?? []), subject]);
  }
  return lines;
}

function wording(subjects: Subject[]): string {
  const said = subjects.filter(({ text }) => text);
  return said.map(({ name, text }) => (subjects.length > 1 ? `${name}: ${text}` : text)).join("; ");
}

export function showVerdictTexts(statuses: Statuses): vscode.Disposable {
  const decorations = MARKS.map((mark) => {
    const after = { color: new vscode.ThemeColor(COLOURS[mark]), fontStyle: "italic", margin: "0 0 0 3ch" };
    return { mark, type: vscode.window.createTextEditorDecorationType({ after }) };
  });
  const draw = () => {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const lines = [...byLine(statuses.of(document)?.subjects ?? [])].filter(
        ([line, subjects]) => line < document.lineCount && wording(subjects),
      );
      for (const { mark, type } of decorations) {
        const own = lines.filter(([, subjects]) => worst(subjects.map((subject) => subject.mark)) === mark);
        editor.setDecorations(
          type,
          own.map(([line, subjects]) => {
            const { end } = document.lineAt(line).range;
            return { range: new vscode.Range(end, end), renderOptions: { after: { contentText: wording(subjects) } } };
          }),
        );
      }
    }
  };
  return vscode.Disposable.from(
    ...decorations.map(({ type }) => type),
    statuses.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}
