/** These commands ask where to import a Rodin project to, or to export one to. The server does the rest. */

import { readdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Connection } from "../server/connection";
import { modelEditor } from "./places";

async function holdsRodinProject(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch(() => []);
  return names.some((name) => /\.bu[mc]$/i.test(name));
}

async function exchange(connection: Connection, command: string, from: string, options: vscode.InputBoxOptions) {
  const answer = await vscode.window.showInputBox(options);
  if (!answer) return;
  const uris = [from, path.resolve(from, answer)].map((folder) => vscode.Uri.file(folder).toString());
  await connection.execute(command, ...uris);
}

/** The project is that of the given file, or of the one on screen. With neither, the user picks its folder. */
export async function importRodin(connection: Connection, file: vscode.Uri | undefined): Promise<void> {
  const active = vscode.window.activeTextEditor?.document;
  const component = file ?? (active?.languageId === "rodin" ? active.uri : undefined);
  const picking = { title: "The Rodin project to import", canSelectFolders: true, canSelectFiles: false };
  const project = component
    ? path.dirname(component.fsPath)
    : (await vscode.window.showOpenDialog(picking))?.[0]?.fsPath;
  if (!project) return;
  await exchange(connection, "obligato.importRodin", project, {
    title: "Import Rodin Project as Text",
    prompt: "The folder for the text. If it has been imported there before, Rodin's changes are merged in.",
    value: path.join(project, "text"),
  });
}

export async function exportRodin(connection: Connection): Promise<void> {
  const texts = path.dirname(modelEditor().document.uri.fsPath);
  const above = path.dirname(texts);
  await exchange(connection, "obligato.exportRodin", texts, {
    title: "Export to Rodin Project",
    prompt: "The Rodin project for the models of this folder. If it exists, the changes are merged in.",
    value: (await holdsRodinProject(above)) ? above : path.join(texts, "rodin"),
  });
}
