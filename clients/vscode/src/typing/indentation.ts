/** Indents a line as `obligato fmt` would. Where the file has a line of the same kind already, it follows that one. */

import type { Context, Token } from "./reading";

function ofEvent(context: Context, unit: string): string {
  return context.event ?? (context.componentClause ?? context.component) + unit;
}

function ofClause(context: Context, unit: string): string {
  if (context.isInEvent) return context.eventClause ?? ofEvent(context, unit);
  return context.componentClause ?? context.component;
}

function ofNextElement(context: Context, unit: string): string {
  if (!context.header) return "";
  if (context.role === "events" || context.role === "end") return ofEvent(context, unit);
  if (context.role === "component" || context.role === "event") return ofClause(context, unit);
  if (context.role === "single" || context.hasNamesBesideKeyword) return context.clause;
  return context.element ?? context.clause + unit;
}

/** `first` is the line's first token, if it has one yet. */
export function wantedIndentation(context: Context, first: Token | undefined, actual: string, unit: string): string {
  const element = ofNextElement(context, unit);
  if (context.isInComment) return actual.length > element.length ? actual : element;
  if (first?.role === "component") return "";
  if (first?.role === "event") return ofEvent(context, unit);
  if (first?.role === "end") return context.isInEvent ? ofEvent(context, unit) : context.component;
  if (first?.role && first.role !== "theorem") return ofClause(context, unit);
  if (first?.role || first?.kind === "label") return element;
  const goesOn = context.openBrackets > 0 || (first !== undefined && context.hasLabel);
  if (!goesOn || (first && ")]}".includes(first.text))) return element;
  return actual.length > element.length ? actual : element + unit;
}

/** `fmt` parts components and events with a blank line. */
export function needsBlankLine(previousLine: string, first: Token | undefined): boolean {
  return (first?.role === "component" || first?.role === "event") && previousLine.trim().toLowerCase() === "end";
}
