import type { GoalAction, GoalPage, ShownGoal } from "../src/views/messages";
import { button, type Child, element, serve } from "./page";

type Send = (action: GoalAction) => void;

const MOST_HYPOTHESES_UNFOLDED = 8;
/** What the user has folded or unfolded, which outlasts the redrawing. */
const unfolded = new Map<string, boolean>();

function foldable(className: string, key: string, isOpen: boolean, heading: Child[], ...body: Child[]): HTMLElement {
  const summary = element("summary", "", ...heading);
  const details = element("details", className, summary, ...body);
  details.open = unfolded.get(key) ?? isOpen;
  summary.addEventListener("click", () => unfolded.set(key, !details.open));
  return details;
}

function rows(className: string, pairs: [string, string][]): HTMLElement {
  return element(
    "dl",
    className,
    ...pairs.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]),
  );
}

function sequent({ id, hypotheses, goal }: ShownGoal): Child[] {
  const listed = rows(
    "",
    hypotheses.map(({ label, text }) => [label, text]),
  );
  const heading = [`Hypotheses (${hypotheses.length})`];
  const isShort = hypotheses.length <= MOST_HYPOTHESES_UNFOLDED;
  return [
    hypotheses.length > 0 && foldable("hypotheses", `hypotheses of ${id}`, isShort, heading, listed),
    goal && element("p", "claim", element("span", "turnstile", "⊢"), element("code", "", goal)),
  ];
}

function counterexample({ counterexample: found, goal }: ShownGoal): Child[] {
  const values = Object.entries(found?.values ?? {});
  const part = found?.falsePart !== goal && found?.falsePart;
  if (!values.length && !part) return [];
  return [
    element("h3", "", "Counterexample"),
    rows(
      "counterexample",
      values.map(([name, value]) => [name, `= ${value}`]),
    ),
    part && element("p", "", "This part is false: ", element("code", "", part)),
  ];
}

function conditions({ id, conditions: unproved }: ShownGoal, send: Send): Child {
  const links = unproved.map(({ title }) => button("link", title, () => send({ kind: "condition", goal: id, title })));
  return links.length > 0 && element("ul", "conditions", ...links.map((link) => element("li", "", link)));
}

function fixes({ id, fixes: found }: ShownGoal, send: Send): Child[] {
  const cards = found.map(({ title, receipt }, index) => {
    const apply = button(index ? "secondary" : "", "Apply", (clicks) => {
      // By the second half of a double click, another fix may be under the pointer.
      if (clicks < 2) send({ kind: "fix", goal: id, title });
    });
    apply.ariaLabel = `Apply: ${title}`;
    const lines = element("ul", "", ...receipt.map((line) => element("li", "", line)));
    const heading = element("div", "heading", element("span", "", title), apply);
    return element("div", "fix", heading, foldable("receipt", `receipt of ${id} ${title}`, !index, ["Receipt"], lines));
  });
  return cards.length ? [element("h3", "", "Fixes"), ...cards] : [];
}

/** Lets a long name wrap after a slash. */
function breakable(name: string): Child[] {
  return name.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", "")]);
}

function card(goal: ShownGoal, index: number, isStale: boolean, send: Send): HTMLElement {
  const [mark, standing] = isStale ? ["pending", "pending"] : [goal.mark, goal.standing];
  const heading = [
    element("span", `mark ${mark}`),
    element("b", "name", ...breakable(goal.name)),
    element("span", "standing", standing),
  ];
  const actions = [
    goal.hasTrace && button("secondary", "Show trace", () => send({ kind: "trace", goal: goal.id })),
    ...goal.commands.map(({ title }) =>
      button("secondary", title, () => send({ kind: "command", goal: goal.id, title })),
    ),
  ];
  const body = element(
    "div",
    isStale ? "body stale" : "body",
    !isStale && goal.reason && element("p", "reason", goal.reason),
    !isStale && conditions(goal, send),
    ...sequent(goal),
    ...counterexample(goal),
    element("div", "actions", ...actions),
    ...fixes(goal, send),
  );
  body.inert = isStale;
  return foldable("goal", goal.id, !index, heading, body);
}

serve<GoalPage, GoalAction>(({ goals, more, remark, stale }, send) => [
  remark && element("p", "remark", remark),
  ...goals.map((goal, index) => card(goal, index, stale, send)),
  more > 0 && element("p", "remark", `The obligations tree has ${more} more.`),
]);
