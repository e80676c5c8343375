/** Converts symbols and indents lines as Event-B is typed. It needs no server, so it works at once and at any speed. */

import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { isModel } from "../models";
import { symbolsSetting } from "../settings";
import { Draft, type Edits, type Style } from "./draft";
import type { Spelling } from "./symbols";

/** VS Code stops calling an extension that holds up saves for longer than 1.5 s. */
const SAVE_PATIENCE_MILLISECONDS = 1000;

export function isEventB(document: vscode.TextDocument): boolean {
  return document.languageId === "eventb" && isModel(document);
}

function editorOf(document: vscode.TextDocument): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor?.document === document);
}

function unitOf(document: vscode.TextDocument): string | undefined {
  if (vscode.workspace.getConfiguration("editor", document).get("autoIndent") === "none") return undefined;
  const { insertSpaces = true, indentSize = 2 } = editorOf(document)?.options ?? {};
  return insertSpaces ? " ".repeat(Number(indentSize)) : "\t";
}

/** Gives false if the text has changed since the edits were worked out. */
async function apply(document: vscode.TextDocument, { symbols, layout }: Edits): Promise<boolean> {
  const edits = [...layout, ...symbols].map(
    ({ start, end, text }) =>
      new vscode.TextEdit(new vscode.Range(document.positionAt(start), document.positionAt(end)), text),
  );
  const editor = editorOf(document);
  if (!editor) {
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, edits);
    return vscode.workspace.applyEdit(edit);
  }
  const build = (builder: vscode.TextEditorEdit) => {
    for (const { range, newText } of edits) {
      if (range.isEmpty) builder.insert(range.start, newText);
      else builder.replace(range, newText);
    }
  };
  // A conversion is an undo step of its own. Indentation goes with the keys that led to it.
  return editor.edit(build, { undoStopBefore: symbols.length > 0, undoStopAfter: symbols.length > 0 });
}

export class Typist implements vscode.Disposable {
  private readonly drafts = new WeakMap<vscode.TextDocument, Draft>();
  private readonly settling = new Map<Draft, Promise<void>>();
  private readonly atSave = new WeakMap<vscode.TextDocument, { version: number; otherChanges: number }>();
  /** By URI, the spellings that the user has chosen for single files. */
  readonly chosen = new Map<string, Spelling>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** The spelling of some file may have changed. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly shadowedIn: (document: vscode.TextDocument) => readonly string[]) {
    let active = vscode.window.activeTextEditor;
    this.subscriptions = [
      this.changed,
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (!isEventB(event.document) || !event.contentChanges.length) return;
        this.draftOf(event.document).follow(event, editorOf(event.document)?.selections ?? []);
        void this.settle(event.document);
        this.changed.fire();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, selections }) => {
        const carets = selections.map((selection) => selection.active);
        if (textEditor === editorOf(textEditor.document)) void this.moveCarets(textEditor.document, carets);
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (active) void this.moveCarets(active.document, []);
        active = editor;
      }),
      vscode.workspace.onWillSaveTextDocument((event) => {
        // A save by the clock may come in the middle of a symbol.
        if (!isEventB(event.document) || event.reason === vscode.TextDocumentSaveReason.AfterDelay) return;
        const { otherChanges } = this.draftOf(event.document);
        this.atSave.set(event.document, { version: event.document.version, otherChanges });
        event.waitUntil(Promise.race([this.finish(event.document), setTimeout(SAVE_PATIENCE_MILLISECONDS)]));
      }),
      vscode.workspace.onDidSaveTextDocument((document) => this.saveLateEdits(document)),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("obligato.symbols")) this.changed.fire();
      }),
    ];
  }

  spellingOf(document: vscode.TextDocument): Spelling {
    const wanted = this.chosen.get(document.uri.toString()) ?? symbolsSetting();
    return wanted === "auto" ? this.draftOf(document).spellingOfText : wanted;
  }

  choose(document: vscode.TextDocument, spelling: Spelling): void {
    this.draftOf(document).forgetTyping();
    this.chosen.set(document.uri.toString(), spelling);
    this.changed.fire();
  }

  private draftOf(document: vscode.TextDocument): Draft {
    const draft = this.drafts.get(document) ?? new Draft(document);
    this.drafts.set(document, draft);
    return draft;
  }

  private async moveCarets(document: vscode.TextDocument, carets: vscode.Position[]): Promise<void> {
    if (!isEventB(document)) return;
    this.draftOf(document).moveCarets(carets);
    await this.settle(document);
  }

  /** Converts what waits for another key too. */
  private async finish(document: vscode.TextDocument): Promise<void> {
    // An edit moves the cursor, which puts the carets back while the first call waits.
    await this.moveCarets(document, []);
    await this.moveCarets(document, []);
  }

  /** On a busy machine, the save may not have waited for the edits that belong to it. */
  private async saveLateEdits(document: vscode.TextDocument): Promise<void> {
    const before = this.atSave.get(document);
    if (!before) return;
    this.atSave.delete(document);
    await this.settle(document);
    // After a save, `isDirty` is false even if edits came too late for it. Saving a clean document does nothing.
    const isUntouched = this.draftOf(document).otherChanges === before.otherChanges;
    if (isUntouched && document.version !== before.version) await document.save();
  }

  /** One attempt at a time. Keys that come meanwhile are taken into the next. */
  private settle(document: vscode.TextDocument): Promise<void> {
    const draft = this.draftOf(document);
    const work = this.settling.get(draft) ?? this.editUntilSettled(draft);
    this.settling.set(draft, work);
    return work;
  }

  private async editUntilSettled(draft: Draft): Promise<void> {
    const { document } = draft;
    try {
      // The move of the cursor comes just after its change of the text.
      await setTimeout();
      while (!document.isClosed) {
        const edits = draft.edits(this.styleOf(document));
        if (!edits.symbols.length && !edits.layout.length) break;
        const { version } = document;
        draft.expect([...edits.layout, ...edits.symbols]);
        await apply(document, edits).catch(() => false);
        draft.expect([]);
        // Neither the edit nor a key has changed the text, so another attempt would fail too.
        if (document.version === version) return;
      }
      if (!document.isClosed) draft.forgetSettledLines();
    } finally {
      this.settling.delete(draft);
    }
  }

  private styleOf(document: vscode.TextDocument): Style {
    return { spelling: this.spellingOf(document), shadowed: this.shadowedIn(document), unit: unitOf(document) };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
