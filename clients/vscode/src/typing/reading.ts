/**
 * Reads Event-B a line at a time, just well enough to tell formulas from the rest and to indent.
 * The Neovim plug-in has the same rules in `typing/reading.lua`, and the same table.
 */

import table from "../../../nvim/typing/eventb.json";

export type Role = "component" | "names" | "formulas" | "single" | "theorem" | "events" | "event" | "end";

export const SYMBOLS = new Map(Object.entries(table.symbols));
export const ESCAPES = new Map(Object.entries(table.escapes));
export const PREFIX_WORDS = table.prefixWords;
const KEYWORDS = new Map(Object.entries(table.keywords)) as Map<string, Role>;
const SOFT_KEYWORDS = new Map(Object.entries(table.softKeywords)) as Map<string, Role>;

const WORD = String.raw`(?!λ)[\p{L}_][\p{L}\p{N}\p{M}_]*`;
const LONGEST_FIRST = [...SYMBOLS.keys()].sort((one, other) => other.length - one.length);
const SYMBOL = LONGEST_FIRST.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
const TOKEN = new RegExp(
  String.raw`(?<comment>//.*|/\*.*?(?:\*/|$))|(?<label>@\x60[^\x60]*\x60?:?|@\S*)|\x60[^\x60]*\x60?` +
    String.raw`|(?<word>${WORD})|(?<symbol>\\(?:${[...ESCAPES.keys()].join("|")})(?![\p{L}\p{N}_])|${SYMBOL})|\S`,
  "gu",
);
/** In CamilleX a label ends at its colon, and may hold spaces. */
const COLON_LABEL = /^@[^:@]*[^\s:@]:(?![=:|∈∣])/;
const FOLLOWER = new RegExp(String.raw`^\s+(?:[@\x60]|(?!(?:${table.infixWords.join("|")})\b)${WORD})`, "u");

export interface Token {
  kind: "comment" | "label" | "word" | "symbol" | "other";
  start: number;
  text: string;
  /** Only a keyword has one. */
  role?: Role;
  isInFormula: boolean;
}

/** What the lines before one have left open. Each indentation is that of the latest line of its kind. */
export interface Context {
  hasColonLabels: boolean;
  isInComment: boolean;
  /** The first word of the component, whose case its keywords have. It is empty between components. */
  header: string;
  isInEvent: boolean;
  isInFormula: boolean;
  /** The role of the latest keyword other than `theorem`. */
  role?: Role;
  /** The declared names that are also the spelling of a symbol, such as `NAT`. */
  shadowed: readonly string[];
  hasLabel: boolean;
  hasNamesBesideKeyword: boolean;
  openBrackets: number;
  component: string;
  componentClause?: string;
  event?: string;
  eventClause?: string;
  clause: string;
  element?: string;
}

export function firstContext(hasColonLabels: boolean): Context {
  const flags = { isInComment: false, isInEvent: false, isInFormula: false, hasNamesBesideKeyword: false };
  return {
    ...flags,
    hasColonLabels,
    header: "",
    shadowed: [],
    hasLabel: false,
    openBrackets: 0,
    component: "",
    clause: "",
  };
}

export function indentationOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

function caseOf(word: string): string {
  if (word === word.toLowerCase()) return "lower";
  return word === word.toUpperCase() ? "upper" : "title";
}

function roleOf(context: Context, word: string, isFirst: boolean, before: string, after: string): Role | undefined {
  const isPartOfName = !context.isInFormula && (/[.-]$/.test(before) || /^[.-]/.test(after));
  if (isPartOfName || (context.header && caseOf(word) !== caseOf(context.header))) return undefined;
  const soft = isFirst && FOLLOWER.test(after) ? SOFT_KEYWORDS.get(word.toLowerCase()) : undefined;
  return KEYWORDS.get(word.toLowerCase()) ?? soft;
}

function takeKeyword(context: Context, { text }: Token, role: Role, indentation: string, isFirst: boolean): void {
  Object.assign(context, { hasLabel: false, openBrackets: 0, isInFormula: role === "formulas" || role === "theorem" });
  if (role === "theorem") {
    if (isFirst) context.element = indentation;
    return;
  }
  Object.assign(context, { role, clause: indentation, element: undefined, hasNamesBesideKeyword: false });
  if (role === "component") {
    Object.assign(context, { header: text, isInEvent: false, component: indentation });
  } else if (role === "event") {
    context.isInEvent = true;
    if (isFirst) context.event = indentation;
  } else if (role === "end") {
    if (!context.isInEvent) context.header = "";
    context.isInEvent = false;
  } else if (isFirst) {
    context[context.isInEvent ? "eventClause" : "componentClause"] = indentation;
  }
}

function takeContent(context: Context, { kind, text }: Token, indentation: string, isFirst: boolean): void {
  if (isFirst && (kind === "label" || (!context.hasLabel && !context.openBrackets))) context.element = indentation;
  if (kind === "label") {
    Object.assign(context, { hasLabel: true, openBrackets: 0, isInFormula: true });
  } else if (context.isInFormula) {
    if ("([{".includes(text)) context.openBrackets++;
    if (")]}".includes(text) && context.openBrackets) context.openBrackets--;
  } else {
    // CamilleX declares a type and a value, as in `variable x : ℕ = 0`.
    context.isInFormula = context.role === "single" && [":", "∈", "="].includes(text);
    context.hasNamesBesideKeyword ||= context.element === undefined;
    const isDeclared = kind === "word" && (context.role === "names" || context.role === "single");
    if (isDeclared && (SYMBOLS.has(text) || ESCAPES.has(text))) context.shadowed = [...context.shadowed, text];
  }
}

/** Gives the tokens of a line and the context after it, as they are once the line has that indentation. */
export function readLine(before: Context, line: string, indentation = indentationOf(line)): [Token[], Context] {
  const [context, tokens]: [Context, Token[]] = [{ ...before }, []];
  TOKEN.lastIndex = 0;
  if (context.isInComment) {
    if (!line.includes("*/")) return [[], before];
    context.isInComment = false;
    TOKEN.lastIndex = line.indexOf("*/") + 2;
  }
  for (let match = TOKEN.exec(line); match; match = TOKEN.exec(line)) {
    const { groups = {}, index: start } = match;
    const kind = (["comment", "label", "word", "symbol"] as const).find((name) => groups[name]) ?? "other";
    const colonLabel = kind === "label" && context.hasColonLabels ? COLON_LABEL.exec(line.slice(start)) : null;
    const text = colonLabel?.[0] ?? match[0];
    TOKEN.lastIndex = start + text.length;
    const isFirst = !tokens.length && !before.isInComment;
    const after = line.slice(TOKEN.lastIndex);
    const role = kind === "word" ? roleOf(context, text, isFirst, line.charAt(start - 1), after) : undefined;
    const token: Token = { kind, start, text, role, isInFormula: context.isInFormula && !role };
    tokens.push(token);
    if (kind === "comment") context.isInComment = text.startsWith("/*") && !text.slice(2).endsWith("*/");
    else if (role) takeKeyword(context, token, role, indentation, isFirst);
    else takeContent(context, token, indentation, isFirst);
  }
  return [tokens, context];
}
