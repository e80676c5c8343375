/** The extension's own Python environment, which holds the wheel that the extension carries. */

import { createHash } from "node:crypto";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import type * as vscode from "vscode";
import { pythonOf, run } from "./programs";

export class PrivateEnvironment {
  private readonly folder: string;
  private readonly receipt: string;
  private readonly shipped: string;

  constructor(context: vscode.ExtensionContext) {
    this.folder = path.join(context.globalStorageUri.fsPath, "server");
    this.receipt = path.join(this.folder, "wheel.sha256");
    this.shipped = context.asAbsolutePath("dist");
  }

  /** Nothing if the installation was cut short, or was of another wheel. */
  async python(): Promise<string | undefined> {
    const installed = await readFile(this.receipt, "utf8").catch(() => undefined);
    return installed && installed === (await this.digest()) ? pythonOf(this.folder) : undefined;
  }

  async create(basePython: string, signal: AbortSignal, onOutput: (text: string) => void): Promise<void> {
    await rm(this.folder, { recursive: true, force: true });
    await run(basePython, ["-P", "-m", "venv", this.folder], { signal }, onOutput);
    const python = pythonOf(this.folder);
    if (!python) throw new Error(`${basePython} made no environment in ${this.folder}`);
    const options = ["--prefer-binary", "--no-compile", "--no-input", "--disable-pip-version-check"];
    await run(python, ["-P", "-m", "pip", "install", ...options, await this.wheel()], { signal }, onOutput);
    await writeFile(this.receipt, await this.digest());
  }

  private async wheel(): Promise<string> {
    const name = (await readdir(this.shipped)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("this build of the extension carries no server");
    return path.join(this.shipped, name);
  }

  private async digest(): Promise<string> {
    const wheel = await readFile(await this.wheel());
    return createHash("sha256").update(wheel).digest("hex");
  }
}
