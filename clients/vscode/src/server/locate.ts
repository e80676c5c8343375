import { configuredCommand } from "../settings";
import type { PrivateEnvironment } from "./environment";
import { onPath, succeeds } from "./programs";
import { activePythons } from "./python";

export interface Server {
  program: string;
  options: string[];
  origin: string;
}

function inPython(python: string, origin: string): Server {
  return { program: python, options: ["-P", "-m", "obligato", "lsp"], origin };
}

export async function locate(own: PrivateEnvironment): Promise<Server | undefined> {
  const [configured, ...options] = configuredCommand();
  if (configured) return { program: configured, options, origin: "the setting obligato.server.command" };
  for (const python of await activePythons()) {
    if (await succeeds(python, "import obligato")) return inPython(python, "the active Python environment");
  }
  const [program] = onPath("obligato");
  if (program) return { program, options: ["lsp"], origin: "PATH" };
  const python = await own.python();
  return python && (await succeeds(python, "import obligato"))
    ? inPython(python, "the extension's own environment")
    : undefined;
}
