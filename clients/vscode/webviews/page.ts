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

export function button(className: string, label: string, onClick: (clicks: number) => void): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    onClick(event.detail);
  });
  return made;
}

const LONGEST_CLICK_MILLISECONDS = 2000;
/** A button that is replaced between press and release would lose its click. */
let clickIsOver = Promise.resolve();
document.addEventListener("pointerdown", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  clickIsOver = new Promise((resolve) => {
    setTimeout(resolve, LONGEST_CLICK_MILLISECONDS);
    document.addEventListener("pointerup", () => setTimeout(resolve), { once: true });
  });
});

/** Draws each page that the extension sends. The keyboard's focus stays on the button of the same label. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- They name the two ends of one channel.
export function serve<Page, Action>(
  render: (page: Page, send: (action: Action) => void) => Child[],
  drawn?: () => void,
): void {
  const host = acquireVsCodeApi();
  const post = (answer: Answer<Action>) => host.postMessage(answer);
  let latest: Shown<Page>;
  const draw = () => {
    const { serial, page } = latest;
    const focused = document.hasFocus() && document.activeElement?.closest("button")?.textContent;
    document.querySelector("main")?.replaceChildren(...present(render(page, (action) => post({ serial, action }))));
    [...document.querySelectorAll("button")].find((one) => one.textContent === focused)?.focus({ preventScroll: true });
    drawn?.();
  };
  window.addEventListener("message", ({ data }: MessageEvent<Shown<Page>>) => {
    latest = data;
    void clickIsOver.then(draw);
  });
  post("ready");
}
