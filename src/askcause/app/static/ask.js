// The questions, each with the form that the server describes.

import { button, empty } from "./controls.js";
import { h, part } from "./dom.js";
import { control } from "./fields.js";
import { act, fetched, observed, show, state, view } from "./store.js";

// What was chosen for one variable means nothing for another.
const DEPENDS_ON = { level: "treatment", levels: "treatment", costs: "treatment", event: "on", side: "between" };

let forms = [];
let revision = 0;
const opened = new Set();

// A new form starts from the effect that is chosen on the graph.
function valuesOf({ title, fields }) {
  const chosen = { treatment: state.plan.treatment, on: state.plan.outcome };
  return view.drafts[title] ?? Object.fromEntries(fields.map((field) => [field.name, chosen[field.name] ?? field.default]));
}

const isTried = (key, { treatment, at }) => [treatment, at].flat().map(String).includes(key);

function menu() {
  const entry = ({ title, name, about }) =>
    h("button.entry", { onclick: () => show({ question: title }), "data-key": title, "aria-current": title === view.question, title: about }, h("b", name), h("small", about));
  if (forms.length === 0) return h("h2", "Loading the questions…");
  return [...new Set(forms.map((form) => form.heading))].map((heading) => [
    h("h2", heading),
    forms.filter((form) => form.heading === heading).map(entry),
  ]);
}

function form() {
  const shown = forms.find(({ title }) => title === view.question);
  if (state.graph.nodes.length < 2) {
    const draw = button("Draw the graph", () => show({ screen: "Graph" }), { kind: "primary" });
    return empty("First say what causes what", "A table alone cannot tell causes from effects. Sorting its columns into stages takes a minute.", draw);
  }
  if (!shown) return null;
  const { title, name, about, fields } = shown;
  const values = valuesOf(shown);
  const set = (field) => (value) => {
    values[field.name] = value;
    for (const other of fields) if (DEPENDS_ON[other.takes] === field.name) values[other.name] = null;
    // To draw the form again under someone who is typing would move their cursor.
    if (!document.activeElement.matches("input:not([type=checkbox])")) revision += 1;
    show({ drafts: { ...view.drafts, [title]: values } });
  };
  const controls = (wanted) => h("div.fields", wanted.map((field) => control(field, values, set(field))));
  const further = fields.filter((field) => !field.prominent);
  const onsubmit = async (event) => {
    event.preventDefault();
    const { result } = await act("ask", { title, values });
    if (result) show({ screen: "Answers", answer: result });
  };
  // Costs are listed by the values to try, so they are drawn again once those have been typed.
  const onchange = (event) => {
    if (!fields.some(({ takes }) => takes === "costs") || event.target.dataset.key !== fields.find(({ name }) => name === "at").label) return;
    if (values.costs) values.costs = Object.fromEntries(Object.entries(values.costs).filter(([level]) => isTried(level, values)));
    setTimeout(() => ((revision += 1), show()));
  };
  const ontoggle = (event) => (event.target.open ? opened.add(title) : opened.delete(title));
  return h(
    "form.card.stack",
    { onsubmit, onchange },
    h("div", h("h1", name), h("p.faint", about)),
    controls(fields.filter((field) => field.prominent)),
    further.length > 0 && h("details", { open: opened.has(title), ontoggle }, h("summary", "More options"), controls(further)),
    h("div.row", h("button.primary.large", { "data-key": "submit" }, "Get the answer")),
  );
}

export const askScreen = h(
  "div.listed",
  {
    async onshown() {
      revision += 1;
      if (forms.length > 0) return;
      forms = (await fetched("list_forms")) ?? [];
      show();
    },
  },
  part("nav.side.list", () => [forms.length, view.question], menu),
  part("section.question", () => [forms.length, view.question, revision, observed(), state.table.columns], form),
);
