/**
 * Follows the typing in one document, and works out the edits that it calls for.
 *
 * VS Code refuses an edit if a key has come first. So nothing here depends on when it runs: the typed characters are
 * remembered until an edit has gone through, and the edits are worked out afresh for each attempt.
 */

import * as vscode from "vscode";
import { needsBlankLine, wantedIndentation } from "./indentation";
import { type Context, firstContext, indentationOf, readLine, type Token } from "./reading";
import { conversions, isUnfinished, type Keystrokes, type Replacement, type Spelling, spellingOf } from "./symbols";

export interface Style {
  spelling: Spelling;
  /** The names that other files declare, and that are also the spelling of a symbol. */
  shadowed: readonly string[];
  /** One level of indentation, or nothing if lines are not to be indented. */
  unit: string | undefined;
}

/** By offsets in the document. */
export interface Edits {
  symbols: Replacement[];
  layout: Replacement[];
}

/** One character, a bracket that closes itself, or Enter with the indentation that the editor adds. */
const KEYSTROKE = /^(?:[^\r\n]|\(\)|\[\]|\{\}|(?:\r?\n[ \t]*)+)$/u;

function reindentation(actual: string, wanted: string): Replacement {
  // Only an insertion takes a caret along with it.
  if (wanted.startsWith(actual)) return { start: actual.length, end: actual.length, text: wanted.slice(actual.length) };
  if (actual.startsWith(wanted)) return { start: wanted.length, end: actual.length, text: "" };
  return { start: 0, end: actual.length, text: wanted };
}

export class Draft {
  /** How many changes were not made by `edits`. */
  otherChanges = 0;
  /** The offsets of the characters that were typed, until their line is settled and the carets have left it. */
  private typed: number[] = [];
  private carets: number[] = [];
  /** The context at the start of each line, as far as it is known. */
  private readonly contexts: Context[];
  private spelling: Spelling | undefined;
  private expected: readonly Replacement[] = [];

  constructor(readonly document: vscode.TextDocument) {
    this.contexts = [firstContext(/\.bu[mc]x$/i.test(document.uri.path))];
  }

  /** Typing does not change this. A paste, an undo or a conversion of the file may. */
  get spellingOfText(): Spelling {
    const lines = () => Array.from({ length: this.document.lineCount }, (_, line) => this.document.lineAt(line).text);
    this.spelling ??= spellingOf(lines(), this.contextAt(0), (line) => this.columnsOn(line, this.typed));
    return this.spelling;
  }

  /** Says that these edits are on their way, so that they are not taken for typing. */
  expect(edits: readonly Replacement[]): void {
    this.expected = edits;
  }

  moveCarets(positions: readonly vscode.Position[]): void {
    this.carets = positions.map((position) => this.document.offsetAt(position));
  }

  /** `selections` are those from before the change. */
  follow(
    { contentChanges: changes, reason }: vscode.TextDocumentChangeEvent,
    selections: readonly vscode.Range[],
  ): void {
    const isOwn =
      this.expected.length > 0 &&
      this.expected.every(({ start, text }) => changes.some((one) => one.rangeOffset === start && one.text === text));
    // With a key, the editor may also delete indentation that it had added.
    const insertions = changes.filter(({ text }) => text);
    const isKey = !isOwn && !reason && insertions.length > 0 && insertions.every((one) => this.isKey(one, selections));
    const isBackspace = !reason && changes.every(({ text, rangeLength }) => !text && rangeLength === 1);
    if (!isOwn) this.otherChanges++;
    if (isKey) this.carets = [];
    else if (!isOwn && !isBackspace) this.spelling = undefined;
    // What an undo has taken back must not be done again.
    if (reason) this.forgetTyping();
    for (const { range, rangeOffset: start, rangeLength, text } of changes) {
      const [end, growth] = [start + rangeLength, text.length - rangeLength];
      this.typed = this.typed.filter((at) => at < start || at >= end).map((at) => (at < end ? at : at + growth));
      this.carets = this.carets.map((at) => (at >= end ? at + growth : Math.min(at, start)));
      this.contexts.length = Math.min(this.contexts.length, range.start.line + 1);
      if (isKey && text) {
        this.typed.push(start);
        this.carets.push(start + (/^\r?\n[ \t]*/.exec(text)?.[0].length ?? 1));
      }
    }
  }

  /** A command such as Convert to ASCII also puts in single characters, but in place of others that are not selected. */
  private isKey(change: vscode.TextDocumentContentChangeEvent, selections: readonly vscode.Range[]): boolean {
    const { text, range, rangeOffset } = change;
    if (!KEYSTROKE.test(text)) return false;
    // A key replaces a bracket that closed itself, or the character that a dead key has put there.
    const mayReplace = /^[)\]}\r\n]/.test(text) || this.typed.includes(rangeOffset);
    return range.isEmpty || mayReplace || selections.some((selection) => selection.isEqual(range));
  }

  forgetTyping(): void {
    this.typed = [];
  }

  /** Call this when `edits` gives none. */
  forgetSettledLines(): void {
    const lines = this.carets.map((caret) => this.document.lineAt(this.document.positionAt(caret)).range);
    this.typed = this.typed.filter((at) => {
      const position = this.document.positionAt(at);
      return lines.some((line) => line.contains(position) && position.isBefore(line.end));
    });
  }

  edits(style: Style): Edits {
    const edits: Edits = { symbols: [], layout: [] };
    if (!this.typed.length) return edits;
    const numbers = this.typed.map((at) => this.document.positionAt(at).line);
    const last = Math.min(Math.max(...numbers) + 1, this.document.lineCount - 1);
    let context = this.contextAt(Math.min(...numbers));
    for (let number = Math.min(...numbers); number <= last; number++) {
      const { text, range } = this.document.lineAt(number);
      const keys = { typed: this.columnsOn(number, this.typed), carets: [...this.columnsOn(number, this.carets)] };
      const [tokens, { shadowed, hasColonLabels }] = readLine(context, text);
      const base = this.document.offsetAt(range.start);
      const placed = (edit: Replacement) => ({ ...edit, start: base + edit.start, end: base + edit.end });
      if (style.spelling === "unicode") {
        const names = { hasColonLabels, shadowed: [...shadowed, ...style.shadowed] };
        edits.symbols.push(...conversions(text, tokens, keys, names).map(placed));
      }
      const actual = indentationOf(text);
      const wanted = style.unit ? this.indentationFor(number, context, tokens[0], keys, style.unit) : actual;
      if (wanted !== actual) edits.layout.push(placed(reindentation(actual, wanted)));
      if (style.unit && tokens[0] && keys.typed.has(tokens[0].start) && !isUnfinished(tokens[0], text, keys.carets)) {
        edits.layout.push(...this.blankLineBefore(number, tokens[0]));
      }
      [, context] = readLine(context, text, wanted);
    }
    return edits;
  }

  /** A line is indented when Enter has just opened it, and when its first word has just been typed. */
  private indentationFor(
    number: number,
    context: Context,
    first: Token | undefined,
    { typed, carets }: Keystrokes,
    unit: string,
  ): string {
    const { text } = this.document.lineAt(number);
    const actual = indentationOf(text);
    const isNew = number > 0 && this.typed.includes(this.endOf(number - 1));
    if (!text.trim() && !carets.length && typed.has(text.length)) return "";
    const isTelling = first && first.kind !== "comment" && (first.role ?? !isUnfinished(first, text, carets));
    if (isTelling && (isNew || typed.has(first.start))) return wantedIndentation(context, first, actual, unit);
    return isNew && (text.trim() || carets.length) ? wantedIndentation(context, undefined, actual, unit) : actual;
  }

  private blankLineBefore(number: number, first: Token): Replacement[] {
    if (!number || !needsBlankLine(this.document.lineAt(number - 1).text, first)) return [];
    const end = this.endOf(number - 1);
    return [{ start: end, end, text: this.document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n" }];
  }

  private endOf(line: number): number {
    return this.document.offsetAt(this.document.lineAt(line).range.end);
  }

  private columnsOn(line: number, offsets: readonly number[]): Set<number> {
    const [start, end] = [this.document.offsetAt(new vscode.Position(line, 0)), this.endOf(line)];
    return new Set(offsets.filter((at) => at >= start && at <= end).map((at) => at - start));
  }

  private contextAt(line: number): Context {
    let context = this.contexts[Math.min(line, this.contexts.length - 1)] ?? firstContext(false);
    while (this.contexts.length <= line) {
      [, context] = readLine(context, this.document.lineAt(this.contexts.length - 1).text);
      this.contexts.push(context);
    }
    return context;
  }
}
