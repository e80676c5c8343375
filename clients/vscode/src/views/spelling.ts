/** The item in the status bar that says whether typed ASCII becomes Unicode. */

import * as vscode from "vscode";
import type { Spelling } from "../typing/symbols";
import { isEventB, type Typist } from "../typing/typist";

const LOOKS = {
  unicode: { text: "∈ Unicode", tooltip: "Typing : gives ∈ in this file. Click to keep what you type." },
  ascii: { text: ": ASCII", tooltip: "What you type stays as it is in this file. Click to have : give ∈." },
};

export function showSpelling(typist: Typist): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("spelling", vscode.StatusBarAlignment.Right, 101);
  item.name = "Event-B Symbols";
  item.command = "obligato.ui.switchSymbols";
  let shown: Spelling | undefined;
  const draw = () => {
    const document = vscode.window.activeTextEditor?.document;
    const spelling = document && isEventB(document) ? typist.spellingOf(document) : undefined;
    if (spelling === shown) return;
    shown = spelling;
    if (spelling) Object.assign(item, LOOKS[spelling]).show();
    else item.hide();
  };
  draw();
  return vscode.Disposable.from(
    item,
    typist.onDidChange(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
    vscode.workspace.onDidOpenTextDocument(draw),
  );
}
