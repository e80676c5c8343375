import * as path from "node:path";
import * as vscode from "vscode";
import type { Connection } from "../server/connection";
import { inert } from "../text";

const ENDINGS = ["md", "txt", "json"];
const TITLE = "Synthesize a Model";
const LANGUAGES = [
  { label: "Event-B", id: "eventb" },
  { label: "UCLID5", id: "uclid" },
  { label: "CSP#", id: "pat" },
];

/** The user always names the file, because all of it is sent to the LLM. */
async function chooseRequirements(): Promise<vscode.Uri | undefined> {
  const open = vscode.workspace.textDocuments.filter(
    ({ uri }) => uri.scheme === "file" && ENDINGS.includes(path.extname(uri.fsPath).slice(1)),
  );
  const items = [
    ...open.map((document) => ({ label: inert(vscode.workspace.asRelativePath(document.uri)), document })),
    { label: "Another file…", document: undefined },
  ];
  const chosen = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: "The requirements to send to the LLM",
  });
  if (!chosen) return undefined;
  if (chosen.document)
    return !chosen.document.isDirty || (await chosen.document.save()) ? chosen.document.uri : undefined;
  return (await vscode.window.showOpenDialog({ title: "Requirements", filters: { Requirements: ENDINGS } }))?.[0];
}

export async function synthesize(connection: Connection): Promise<void> {
  const requirements = await chooseRequirements();
  if (!requirements) return;
  const language = await vscode.window.showQuickPick(LANGUAGES, {
    title: TITLE,
    placeHolder: "The language of the model",
  });
  if (!language) return;
  const beside = path.dirname(requirements.fsPath);
  const folder = await vscode.window.showInputBox({
    title: TITLE,
    prompt: "The folder to write the model in.",
    value: path.join(beside, "model"),
  });
  if (!folder) return;
  const target = vscode.Uri.file(path.resolve(beside, folder));
  await connection.execute("obligato.synthesize", requirements.toString(), language.id, target.toString());
}
