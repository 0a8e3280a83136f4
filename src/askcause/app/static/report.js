// Choosing the answers, the title and the labels of a report.

import { button, checkbox, dialog, field } from "./controls.js";
import { h } from "./dom.js";
import { typed } from "./inputs.js";
import { act, download, fetched, state, stem } from "./store.js";

export async function makeReport() {
  const kept = await fetched("report_choices");
  if (!kept) return;
  const answers = state.answers.filter(({ finding }) => finding).reverse();
  const stale = ({ earlier_graph, earlier_table }) => earlier_graph || earlier_table;
  const chosen = new Set(answers.filter((one) => !stale(one) && !kept.left_out.includes(one.key)).map(({ key }) => key));
  const choice = (answer, place) => {
    const { key, name, subject } = answer;
    const text = `${place + 1}. ${[name, subject].filter(Boolean).join("  ·  ")}${stale(answer) ? " (from an earlier graph or table)" : ""}`;
    return checkbox(text, chosen.has(key), (on) => (on ? chosen.add(key) : chosen.delete(key)));
  };
  const labels = new Map(Object.entries(kept.labels));
  const names = new Set([...state.graph.nodes.map(({ name }) => name), ...state.table.names.filter((name) => !state.graph.nodes.some(({ column }) => column === name))]);
  const label = (name) => h("div.condition.even", h("span", name), typed(`Words for ${name}`, labels.get(name), (words) => labels.set(name, words), { placeholder: name }));
  const make = (close) => async () => {
    const left_out = answers.map(({ key }) => key).filter((key) => !chosen.has(key));
    const { problem } = await act("choose_report", { title: kept.title, labels: Object.fromEntries(labels), left_out });
    if (problem) return;
    close();
    download("export/report.html", `${stem()}-report.html`);
  };
  dialog("Make a report", (close) => [
    h("p.faint", "One page to send on. It opens with what to do and how sure that is, and needs no connection."),
    field("Title", typed("Title", kept.title, (title) => (kept.title = title), { placeholder: "Automatic" })),
    h("fieldset", h("legend", "Answers"), h("div.scrolled", answers.map(choice))),
    h("fieldset", h("legend", "Your readers' words for each column"), h("div.scrolled", [...names].map(label))),
    h("div.row", button("Download the report", make(close), { kind: "primary" }), button("Close", close)),
  ]);
}
