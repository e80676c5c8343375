/** The server's own messages, as docs/protocol.md describes them. Any string may hold text from a model. */

import type { Command, Location, Position, Range, TextDocumentIdentifier } from "vscode-languageserver-types";

/** Worst first. The server sends `conditional` as a standing, with the mark `unknown`. */
export const MARKS = ["failed", "unknown", "pending", "conditional", "bounded", "proved"] as const;
export type Mark = (typeof MARKS)[number];

export interface Subject {
  name: string;
  range: Range;
  mark: Mark;
  standing: string;
  text: string;
}

export interface Check {
  id: string;
  name: string;
  component: string;
  group: string;
  range: Range;
  mark: Mark;
  standing: string;
  reason: string;
}

export interface Status {
  uri: string;
  /** Null for a model that is not open. */
  version: number | null;
  state: "running" | "done" | "waiting" | "paused";
  errors: number;
  counts: Record<Mark, number>;
  subjects: Subject[];
  checks: Check[];
  machines: { name: string; range: Range }[];
  shadowed: string[];
}

export interface Workspace {
  closed: string[];
  outdated: string[];
  isSearching: boolean;
  more: number;
}

/** The server has taken in a change to these files, and has withdrawn the verdicts that it outdates. */
export interface Synced {
  uris: string[];
  version: number | null;
}

export type Place = { textDocument: TextDocumentIdentifier } & ({ position: Position } | { check: string });

export interface Goal extends Check {
  hypotheses: { label: string; text: string }[];
  goal: string;
  counterexample: { values: Record<string, string>; falsePart: string } | null;
  conditions: { title: string; location: Location }[];
  hasTrace: boolean;
  fixes: { title: string; receipt: string[]; command: Command }[];
  commands: Command[];
}

export interface Goals {
  version: number;
  goals: Goal[];
  more: number;
}

/** The server's name for a step, which is handed back to it unread. */
export type Choice = string;
export type TraceRequest = Place & { keep?: number; choices?: Choice[]; replay?: string[] };

export interface Step {
  name: string;
  arguments: Record<string, string>;
  values: Record<string, string>;
  changed: string[];
  location: Location | null;
  choice: Choice | null;
  record: string;
}

export interface Trace {
  version: number;
  title: string;
  position: Position;
  steps: Step[];
  loop: number | null;
  enabled: { label: string; choice: Choice }[];
  note: string;
}

/** The server sends this at once when a file that the document may rest on changes. */
export function isBeingRead(status: Status): boolean {
  return status.state === "running" && !status.checks.length && !status.subjects.length && !status.errors;
}

/** Gives what holds on a condition a mark of its own, so that it does not bury what is undecided. */
export function marked<Item extends Subject | Check>(item: Item): Item {
  return item.standing === "conditional" && item.mark === "unknown" ? { ...item, mark: "conditional" } : item;
}

export function countsBy(count: (mark: Mark) => number): Record<Mark, number> {
  return Object.fromEntries(MARKS.map((mark) => [mark, count(mark)])) as Record<Mark, number>;
}

export function countsOf(checks: readonly Check[]): Record<Mark, number> {
  return countsBy((mark) => checks.filter((check) => check.mark === mark).length);
}

export function worst(marks: readonly Mark[]): Mark {
  return MARKS.find((mark) => marks.includes(mark)) ?? "unknown";
}

/** A file is as good as its worst check or subject. A subject can rest on something open in another file. */
export function markOf({ errors, state, counts, subjects }: Status): Mark {
  if (errors) return "failed";
  const marks = [...MARKS.filter((mark) => counts[mark]), ...subjects.map(({ mark }) => mark)];
  return worst([...marks, state === "running" ? "pending" : "proved"]);
}

export function isSettled(status: Status): boolean {
  return markOf(status) === "proved";
}
