/** What a command is about: the model in the editor, or a check at its cursor. */

import * as vscode from "vscode";
import { isModel } from "../models";
import { fromPosition } from "../positions";
import type { Check, Goal, Place } from "../protocol";
import type { Connection } from "../server/connection";
import { inert } from "../text";

export function modelEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isModel(editor.document)) throw new Error("Open an Event-B, UCLID5 or CSP# model first.");
  return editor;
}

export function modelUri(): string {
  return modelEditor().document.uri.toString();
}

export function cursor(): Place {
  return { textDocument: { uri: modelUri() }, position: fromPosition(modelEditor().selection.active) };
}

export async function goalsAt(connection: Connection, place: Place): Promise<Goal[]> {
  return (await connection.goals(place))?.goals ?? [];
}

/** The first check at that place that has a trace. */
export async function failureAt(connection: Connection, place: Place): Promise<Place | undefined> {
  const traced = (await goalsAt(connection, place)).find((goal) => goal.hasTrace);
  return traced && { textDocument: place.textDocument, check: traced.id };
}

export async function oneOf(checks: Check[], title: string, ifNone: string): Promise<Check | undefined> {
  if (!checks.length) void vscode.window.showInformationMessage(ifNone);
  if (checks.length <= 1) return checks[0];
  const items = checks.map((check) => ({ label: inert(check.name), description: inert(check.standing), check }));
  return (await vscode.window.showQuickPick(items, { title }))?.check;
}
