/** Decides which ASCII spellings become symbols, and when. */

import { type Context, ESCAPES, PREFIX_WORDS, readLine, SYMBOLS, type Token } from "./reading";

export type Spelling = "unicode" | "ascii";

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** What the user has just done on one line, by column. */
export interface Keystrokes {
  typed: ReadonlySet<number>;
  carets: readonly number[];
}

/** By so many, ASCII operators must outnumber the others for a file to count as ASCII. One may be a slip. */
const ASCII_MAJORITY = 2;
const STARTS = new Set(
  [...SYMBOLS.keys(), "//", "/*"].flatMap((text) => Array.from(text, (_, length) => text.slice(0, length))),
);

function symbolFor({ kind, text, isInFormula }: Token, shadowed: readonly string[]): string | undefined {
  if (!isInFormula || (kind !== "word" && kind !== "symbol") || shadowed.includes(text)) return undefined;
  const name = text.slice(1);
  if (!text.startsWith("\\") || !ESCAPES.has(name)) return SYMBOLS.get(text);
  // Before a declared name, the backslash is a set difference.
  return shadowed.includes(name) ? `∖${name}` : ESCAPES.get(name);
}

/** Whether the next key may still make it another token, as `=` and `>` do to `<`. */
export function isUnfinished({ kind, start, text }: Token, line: string, carets: readonly number[]): boolean {
  return carets.some((caret) => {
    if (caret <= start) return false;
    if (kind === "word") return caret <= start + text.length;
    const typed = line.slice(start, caret);
    return STARTS.has(typed) || /^\\[\p{L}\p{N}_]*$/u.test(typed);
  });
}

function isTyped({ start, text }: Token, typed: ReadonlySet<number>): boolean {
  return Array.from(text).some((_, index) => typed.has(start + index));
}

export function conversions(
  line: string,
  tokens: readonly Token[],
  { typed, carets }: Keystrokes,
  { hasColonLabels, shadowed }: Pick<Context, "hasColonLabels" | "shadowed">,
): Replacement[] {
  const mayBeInLabel = hasColonLabels && carets.length > 0 && /@[^:]*$/.test(line);
  if (mayBeInLabel) return [];
  return tokens.flatMap((token) => {
    const text = symbolFor(token, shadowed);
    if (!text || text === token.text || !isTyped(token, typed) || isUnfinished(token, line, carets)) return [];
    const end = token.start + token.text.length;
    // The space after `not` only kept two words apart.
    const takesSpace = PREFIX_WORDS.includes(token.text) && line[end] === " " && typed.has(end);
    return { start: token.start, end: takesSpace ? end + 1 : end, text };
  });
}

/** What has just been typed does not count, since it may be waiting for its conversion. */
export function spellingOf(lines: readonly string[], first: Context, typedOn: (line: number) => Set<number>): Spelling {
  let [context, lead] = [first, 0];
  for (const [number, line] of lines.entries()) {
    const [tokens, next] = readLine(context, line);
    const typed = typedOn(number);
    for (const token of tokens) {
      const symbol = symbolFor(token, context.shadowed);
      if (!symbol || isTyped(token, typed)) continue;
      if (symbol !== token.text) lead++;
      else if (/[^ -~]/.test(symbol)) lead--;
    }
    context = next;
  }
  return lead >= ASCII_MAJORITY ? "ascii" : "unicode";
}
