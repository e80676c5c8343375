/** Finds and runs programs, never by a path that depends on the open folder. */

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export const WINDOWS = process.platform === "win32";
const PROBE_MILLISECONDS = 60_000;

export function executable(folder: string, name: string): string | undefined {
  const file = path.join(folder, WINDOWS ? `${name}.exe` : name);
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

export function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.flatMap((folder) => executable(folder, name) ?? []);
}

export function pythonOf(environment: string): string | undefined {
  return WINDOWS
    ? (executable(path.join(environment, "Scripts"), "python") ?? executable(environment, "python"))
    : executable(path.join(environment, "bin"), "python");
}

export function run(
  program: string,
  options: string[],
  limits: { signal?: AbortSignal; timeout?: number },
  onOutput?: (text: string) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const settings = { ...limits, cwd: homedir(), windowsHide: true, maxBuffer: Infinity };
    const child = execFile(program, options, settings, (error, output, errors) => {
      if (!error) resolve();
      else reject(new Error((errors.trim() || output.trim() || error.message).split("\n").at(-1)));
    });
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text) => onOutput?.(String(text)));
  });
}

/** `-P` keeps the current folder off the module path. Pythons before 3.11 lack it, and so fail. */
export function succeeds(python: string, code: string): Promise<boolean> {
  return run(python, ["-P", "-c", code], { timeout: PROBE_MILLISECONDS }).then(
    () => true,
    () => false,
  );
}
