/** The Python environment that the user has made active. */

import * as path from "node:path";
import * as vscode from "vscode";
import { pythonOf } from "./programs";

/** The part of the Python extension's API that is used here. */
interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(): { path: string };
    resolveEnvironment(active: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

export async function pythonEnvironments(): Promise<PythonExtension["environments"] | undefined> {
  try {
    return (await vscode.extensions.getExtension<PythonExtension>("ms-python.python")?.activate())?.environments;
  } catch {
    return undefined; // Another extension's fault must not keep the server from starting.
  }
}

/** The Python extension's choice, then the environment that VS Code was started in. */
export async function activePythons(): Promise<string[]> {
  const environments = await pythonEnvironments();
  const chosen = await environments?.resolveEnvironment(environments.getActiveEnvironmentPath()).catch(() => undefined);
  const inherited = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX].map((folder) => folder && pythonOf(folder));
  return [chosen?.executable.uri?.fsPath, ...inherited].flatMap((file) =>
    file && path.isAbsolute(file) ? [file] : [],
  );
}
