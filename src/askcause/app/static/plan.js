// The plan for one effect, which follows every edit.

import { among, button, field, notice, select } from "./controls.js";
import { h, part } from "./dom.js";
import { act, observed, show, state, view } from "./store.js";

function chooser(role, label) {
  const { treatment, outcome } = state.plan;
  const [chosen, other] = role === "treatment" ? [treatment, outcome] : [outcome, treatment];
  const choose = (name) => act("focus", { role, name });
  const options = among(observed().filter((name) => name !== other), "Choose…");
  return field(label, select(label, options, chosen, choose, { disabled: options.length < 2 }));
}

function ask() {
  const { treatment, outcome } = state.plan;
  const effect = view.drafts.effect;
  const same = effect?.treatment === treatment && effect?.on === outcome;
  show({ screen: "Ask", question: "effect", drafts: { ...view.drafts, effect: same ? effect : undefined } });
}

function verdict() {
  const { method, problem, remedies, assumptions } = state.plan;
  if (problem) return notice("fault", problem, remedies);
  if (!method) return h("p.faint", "Choose what you would change and what you care about. The graph then shows what must be adjusted for.");
  return [
    notice("good", method),
    assumptions.length > 0 && h("details", h("summary", "What this assumes"), h("ul", assumptions.map((one) => h("li", one)))),
    button("Ask this question", ask, { kind: "primary" }),
  ];
}

export const plan = part(
  "section.plan.stack",
  () => [state.plan, observed(), state.graph.warnings],
  () => [
    h("h2", "The plan"),
    h("div.pairs", chooser("treatment", "Treatment"), chooser("outcome", "Outcome")),
    verdict(),
    state.graph.warnings.map((warning) => notice("caution", warning)),
  ],
);
