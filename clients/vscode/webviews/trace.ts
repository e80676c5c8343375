import type { Step, Trace } from "../src/protocol";
import type { TraceAction, TracePage } from "../src/views/messages";
import { button, type Child, element, serve } from "./page";

type Send = (action: TraceAction) => void;

function row(step: Step, index: number, columns: string[], page: TracePage, send: Send): HTMLElement {
  const given = Object.entries(step.arguments).map(([name, value]) => `${name} = ${value}`);
  const number = button("plain", String(index), () => send({ kind: "select", index }));
  number.title = `Go on from step ${index}`;
  const link = step.location && button("link", step.name, () => send({ kind: "source", index }));
  const values = new Map(Object.entries(step.values));
  const classes = [
    index === page.selected && "selected",
    index > page.selected && "later",
    step.choice !== null && "chosen",
  ];
  const made = element(
    "tr",
    classes.filter(Boolean).join(" "),
    element("td", "number", index === page.trace?.loop && "↻ ", number),
    element("td", "step", link ?? step.name, given.length > 0 && element("span", "arguments", given.join(", "))),
    ...columns.map((name) => {
      const value = values.get(name);
      return element("td", "", step.changed.includes(name) ? element("mark", "", value) : value);
    }),
  );
  made.addEventListener("click", () => send({ kind: "select", index }));
  return made;
}

function table({ steps }: Trace, page: TracePage, send: Send): Child {
  if (!steps.length) return null;
  const columns = [...new Set(steps.flatMap((step) => Object.keys(step.values)))];
  const heading = element("tr", "", ...["#", "Step", ...columns].map((name) => element("th", "", name)));
  const rows = steps.map((step, index) => row(step, index, columns, page, send));
  return element("div", "steps", element("table", "", element("thead", "", heading), element("tbody", "", ...rows)));
}

function continuations({ enabled, note, loop, steps }: Trace, selected: number, send: Send): HTMLElement {
  const choices = enabled.map(({ label }, index) => button("secondary", label, () => send({ kind: "take", index })));
  const from = steps.length ? `Go on from step ${selected}` : "Start with";
  return element(
    "div",
    "next",
    note && element("p", "note", note),
    loop !== null && element("p", "remark", `↻ After the last step, the run goes back to step ${loop}, for ever.`),
    choices.length ? element("h3", "", from) : element("p", "remark", "There is no step to choose from here."),
    element("div", "actions", ...choices),
  );
}

function render(page: TracePage, send: Send): Child[] {
  const { trace, remark, stale, selected } = page;
  const body =
    trace &&
    element("div", stale ? "run stale" : "run", table(trace, page, send), continuations(trace, selected, send));
  if (body) body.inert = stale;
  const replay = button("", "Run again", () => send({ kind: "replay" }));
  const restart = button("link", "Start over", () => send({ kind: "restart" }));
  return [
    trace && element("header", "", element("b", "", trace.title), restart),
    stale && element("p", "outdated", "The text has changed since this run.", replay),
    remark && element("p", "remark", remark),
    body,
  ];
}

let scrolled = 0;
document.addEventListener("scroll", () => (scrolled = document.querySelector(".steps")?.scrollTop ?? 0), true);
serve(render, () => {
  document.querySelector(".steps")?.scrollTo({ top: scrolled });
  document.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
});
