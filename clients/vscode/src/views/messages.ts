/** What the extension and its webviews say to each other. A webview points at what it was shown, and never sends a command. */

import type { Goal, Trace } from "../protocol";

/** Without its commands, whose arguments differ in each answer and would have the page drawn again and again. */
export interface ShownGoal extends Omit<Goal, "fixes" | "commands"> {
  fixes: { title: string; receipt: string[] }[];
  commands: { title: string }[];
}

export interface GoalPage {
  goals: ShownGoal[];
  more: number;
  remark: string;
  /** The text has changed since the server gave these goals. */
  stale: boolean;
}

/** By id and title, so that a click still counts when a fix or a verdict has come in meanwhile. */
export type GoalAction =
  { kind: "trace"; goal: string } | { kind: "fix" | "command" | "condition"; goal: string; title: string };

export interface TracePage {
  trace: Trace | null;
  /** The step whose state `enabled` and `note` are about. */
  selected: number;
  remark: string;
  stale: boolean;
}

export type TraceAction = { kind: "select" | "source" | "take"; index: number } | { kind: "restart" | "replay" };

/** `serial` ties an action to the page that the user saw, since a newer one may be on its way. */
export interface Shown<Page> {
  serial: number;
  page: Page;
}

export type Answer<Action> = "ready" | { serial: number; action: Action };
