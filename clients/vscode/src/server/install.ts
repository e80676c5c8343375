/** Takes a user who has no server to a running one, with no terminal. */

import * as vscode from "vscode";
import { inert, messageOf } from "../text";
import type { Connection } from "./connection";
import type { PrivateEnvironment } from "./environment";
import { onPath, succeeds } from "./programs";
import { activePythons } from "./python";

const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
const DOWNLOADS = "https://www.python.org/downloads/";
const NO_PYTHON =
  process.platform === "linux"
    ? "Obligato needs Python 3.11 or later. Install your system's python3 and python3-venv packages."
    : "Obligato needs Python 3.11 or later. Install it from python.org, and start VS Code again.";

async function basePython(): Promise<string | undefined> {
  for (const python of new Set([...(await activePythons()), ...PYTHONS.flatMap(onPath)])) {
    if (await succeeds(python, "import ensurepip, venv")) return python;
  }
  return undefined;
}

export class Installer {
  private busy = false;
  private hasOffered = false;

  constructor(
    private readonly own: PrivateEnvironment,
    private readonly connection: Connection,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async offerOnce(): Promise<void> {
    if (this.hasOffered) return;
    this.hasOffered = true;
    const message = "Obligato's server is not installed. Install it for this extension? That downloads its solvers.";
    if (await vscode.window.showInformationMessage(message, "Install")) await this.install();
  }

  async install(): Promise<void> {
    if (this.busy || !vscode.workspace.isTrusted) return;
    this.busy = true;
    const python = await basePython();
    if (python) await this.installWith(python);
    this.busy = false;
    if (!python) await this.askForPython();
  }

  private async askForPython(): Promise<void> {
    const step = process.platform === "linux" ? "Try Again" : "Get Python";
    const chosen = await vscode.window.showWarningMessage(NO_PYTHON, step);
    if (chosen === "Get Python") await vscode.env.openExternal(vscode.Uri.parse(DOWNLOADS));
    else if (chosen) await this.install();
  }

  private async installWith(python: string): Promise<void> {
    const abort = new AbortController();
    const options = { location: vscode.ProgressLocation.Notification, title: "Installing Obligato", cancellable: true };
    await this.connection.stop("installing");
    try {
      await vscode.window.withProgress(options, (progress, token) => {
        token.onCancellationRequested(() => abort.abort());
        return this.own.create(python, abort.signal, (text) => {
          this.log.info(text.trimEnd());
          const step = /^(Collecting [\w.-]+|Installing collected packages)/m.exec(text);
          if (step) progress.report({ message: step[0] });
        });
      });
    } catch (error) {
      if (!abort.signal.aborted) void this.complain(error);
    }
    await this.connection.restart();
  }

  private async complain(error: unknown): Promise<void> {
    const message = inert(`Obligato's server could not be installed: ${messageOf(error)}`);
    const chosen = await vscode.window.showErrorMessage(message, "Try Again", "Show the Log");
    if (chosen === "Show the Log") this.log.show();
    else if (chosen) await this.install();
  }
}
