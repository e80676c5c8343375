/** Builds pages from nodes. A string only ever becomes a text node. */

import type { Answer, Shown } from "../src/views/messages";

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

export type Child = Node | string | false | null | undefined;

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

export function button(className: string, label: string, onClick: () => void): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    onClick();
  });
  return made;
}

/** Draws each page that the extension sends. The keyboard's focus stays on the button of the same label. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- They name the two ends of one channel.
export function serve<Page, Action>(
  render: (page: Page, send: (action: Action) => void) => Child[],
  drawn?: () => void,
): void {
  const host = acquireVsCodeApi();
  const post = (answer: Answer<Action>) => host.postMessage(answer);
  window.addEventListener("message", ({ data: { serial, page } }: MessageEvent<Shown<Page>>) => {
    const focused = document.hasFocus() && document.activeElement?.closest("button")?.textContent;
    document.querySelector("main")?.replaceChildren(...present(render(page, (action) => post({ serial, action }))));
    [...document.querySelectorAll("button")].find((one) => one.textContent === focused)?.focus({ preventScroll: true });
    drawn?.();
  });
  post("ready");
}
