import * as vscode from "vscode";
import { type Mark, MARKS, type Status, worst } from "../protocol";
import type { Statuses } from "../statuses";

export function iconOf(extension: vscode.Uri, mark: Mark): vscode.Uri {
  return vscode.Uri.joinPath(extension, "media", "marks", `${mark}.svg`);
}

/** Only a subject earns a tick: beside an axiom that is merely well defined, one would claim too much. */
function marksByLine(status: Status | undefined): Map<number, Mark> {
  const troubled = status?.checks.filter(({ mark }) => mark === "failed" || mark === "unknown") ?? [];
  const marks = new Map<number, Mark>();
  for (const { range, mark } of [...(status?.subjects ?? []), ...troubled]) {
    marks.set(range.start.line, worst([mark, marks.get(range.start.line) ?? mark]));
  }
  return marks;
}

export function showGutterMarks(extension: vscode.Uri, statuses: Statuses): vscode.Disposable {
  const decorations = MARKS.map((mark) => {
    const options = {
      gutterIconPath: iconOf(extension, mark),
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    };
    return { mark, type: vscode.window.createTextEditorDecorationType(options) };
  });
  const draw = () => {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = [...marksByLine(statuses.of(editor.document))];
      for (const { mark, type } of decorations) {
        const ranges = marks.flatMap(([line, own]) => (own === mark ? [new vscode.Range(line, 0, line, 0)] : []));
        editor.setDecorations(type, ranges);
      }
    }
  };
  return vscode.Disposable.from(
    ...decorations.map(({ type }) => type),
    statuses.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}
