// The list of answers, and the one that is open.

import { button, counted, dialog, empty, notice, progress } from "./controls.js";
import { h, part } from "./dom.js";
import { makeReport } from "./report.js";
import { act, address, fetched, show, state, stem, view } from "./store.js";

const DOWNLOADS = { "answer.html": "Page", "numbers.csv": "Numbers", "scores.csv": "Scores", "answer.askcause": "Stored answer" };

const open = () => state.answers.find(({ key }) => key === view.answer) ?? state.answers[0];
const askAgain = ({ title, values }) => show({ screen: "Ask", question: title, drafts: { ...view.drafts, [title]: { ...values } } });

function badges({ progress, finding, problem, warnings, earlier_graph, earlier_table }) {
  return [
    progress && h("span.badge.pulsing", "Working"),
    !progress && !finding && h(`span.badge.${problem ? "barred" : ""}`, problem ? "No answer" : "Stopped"),
    warnings > 0 && h("span.badge.mediator", counted(warnings, "warning")),
    earlier_graph && h("span.badge", "Earlier graph"),
    earlier_table && h("span.badge", "Earlier table"),
  ];
}

function entry(answer) {
  const { key, name, subject, finding, time } = answer;
  const when = new Date(time).toLocaleString([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  return h(
    "button.entry",
    { onclick: () => show({ answer: key }), "data-key": key, "aria-current": key === open().key },
    h("b", name),
    h("span", subject),
    finding && h("small.clipped", finding),
    h("span.row", h("small", when), badges(answer)),
  );
}

async function repeat({ key }) {
  const code = await fetched("repeat", { key });
  if (!code) return;
  const block = (title, text) => {
    const copy = (event) => navigator.clipboard.writeText(text).then(() => (event.target.textContent = "Copied"));
    return [h("div.titled", h("h3", title), button("Copy", copy, { kind: "small", label: `Copy: ${title}` })), h("pre", text)];
  };
  dialog("Repeat this answer", (close) => [block("In Python", code.python), block("As a command", code.command), h("div.row", button("Close", close))]);
}

function remove({ key }) {
  dialog("Delete this answer?", (close) => [
    h("p", "Its files are deleted too. This cannot be undone."),
    h("div.row", button("Keep it", close), button("Delete it", () => (close(), act("delete", { key })), { kind: "danger" })),
  ]);
}

function actions() {
  const answer = open();
  if (!answer) return null;
  const { key, finding, problem, files, earlier_graph, earlier_table } = answer;
  const link = (file) => h("a.button", { href: address(`answers/${key}/${file}`), download: `${stem()}-${key}-${file}`, "data-key": file }, DOWNLOADS[file]);
  const changed = [earlier_graph && "the graph", earlier_table && "the table or its reading"].filter(Boolean).join(" and ");
  return [
    h(
      "div.toolbar",
      finding && [h("span.faint", "Download"), files.map(link)],
      h("span.spring"),
      finding && button("Python and command", () => repeat(answer)),
      button("Ask again", () => askAgain(answer)),
      button("Delete", () => remove(answer)),
    ),
    finding && changed && notice("caution", `Since this answer, ${changed} changed. Ask again for one that fits.`),
    finding && problem && notice("fault", `The rows could not be scored. ${problem}`),
    finding && answer.progress && progress(answer.progress, () => act("cancel", { key })),
  ];
}

function content() {
  const answer = open();
  if (!answer) {
    const ask = button("Ask a question", () => show({ screen: "Ask" }), { kind: "primary" });
    return empty("No answers yet", "Every answer will stay here, with its picture and its warnings.", ask);
  }
  const { key, name, finding, problem, remedies } = answer;
  if (finding) return h("iframe", { src: address(`answers/${key}/answer.html`), title: "The answer" });
  if (answer.progress) {
    return empty(name, "You can go on working. The answer will wait for you here.", progress(answer.progress, () => act("cancel", { key })));
  }
  const again = button("Back to the question", () => askAgain(answer), { kind: "primary" });
  if (!problem) return empty("This question was stopped", "It was cancelled, or the workbench closed before it was answered.", again);
  return h("div.card.stack.refusal", h("h1", "This could not be answered"), notice("fault", problem, remedies), h("div.row", again));
}

export const answersScreen = h(
  "div.listed",
  part("nav.side.list", () => [state.answers, open()?.key], () => [h("div.titled", h("h2", "Answers"), state.answers.some(({ finding }) => finding) && button("Make a report", makeReport, { kind: "small" })), state.answers.map(entry)]),
  h(
    "section.answer",
    part("div.actions", () => [state.folder, open()], actions),
    // A finished page is loaded once, whatever else changes.
    part("div.content", () => [state.folder, open()?.finding ? [open().key, open().time] : open()], content),
  ),
);
