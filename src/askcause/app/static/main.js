// The frame around the screens.

import { answersScreen } from "./answers.js";
import { askScreen } from "./ask.js";
import { button, stopComplaining } from "./controls.js";
import { h, part } from "./dom.js";
import { graphScreen } from "./graph.js";
import { openTable, startScreen } from "./start.js";
import { look, show, state, view } from "./store.js";
import { tableScreen } from "./table.js";

const STEPS = { Table: tableScreen, Graph: graphScreen, Ask: askScreen, Answers: answersScreen };

function current() {
  if (!state.table) return "Start";
  return view.screen ?? (state.graph.nodes.length > 0 && !state.table.problem ? "Graph" : "Table");
}

function go(screen) {
  stopComplaining();
  show({ screen });
}

function step(name, number) {
  const answers = name === "Answers" ? (state.answers ?? []) : [];
  const working = answers.some((answer) => answer.progress);
  return h(
    "button.step",
    { onclick: () => go(name), disabled: !state.table, "data-key": `step ${name}` },
    { "aria-label": name, "aria-current": name === current() && "page" },
    h("span.number", String(number + 1)),
    name,
    answers.length > 0 && h(`span.count.${working ? "pulsing" : ""}`, String(answers.length)),
  );
}

const header = part(
  "header",
  () => [current(), state.table?.name, state.answers?.map((answer) => !answer.progress)],
  () => [
    h("span.brand", h("img", { src: "logo.svg", alt: "" }), "askcause"),
    h("nav", { "aria-label": "Steps" }, Object.keys(STEPS).map(step)),
    h("span.file", state.table && [h("b", state.table.name), button("Open another table", () => go("Start"))]),
  ],
);

const footer = part(
  "footer",
  () => [state.folder, view.waiting],
  () => [
    h("span.kept", { title: state.folder }, "Your work is kept as you go, in ", h("code", state.folder)),
    h("span", "Nothing leaves this computer"),
    view.waiting && h("div.waiting", { role: "status" }, `${view.waiting}…`, h("progress")),
  ],
);

const main = h("main");

document.addEventListener("showing", () => {
  const screen = STEPS[current()] ?? startScreen;
  if (state.table) view.screen = current();
  if (!screen.isConnected) {
    main.replaceChildren(screen);
    screen.dispatchEvent(new Event("shown"));
  }
  document.title = state.table ? `${state.table.name} · askcause` : "askcause";
});
document.addEventListener("keydown", (event) => event.key === "Escape" && stopComplaining());
document.addEventListener("pointerdown", (event) => event.target.closest(".complaint, dialog") || stopComplaining());
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (file) event.preventDefault();
  if (file && current() === "Start") openTable(file);
});
// Another tab may have changed the work, or another program the table.
addEventListener("focus", look);

document.body.append(header, main, footer);
look();
