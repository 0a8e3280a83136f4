// The first screen: a table to work on.

import { button, fileButton } from "./controls.js";
import { h, part } from "./dom.js";
import { act, during, fetched, show, upload } from "./store.js";

let earlier = [];

async function opening(work, screen = null) {
  if (!(await work).problem) show({ screen });
}

export const openTable = (file) => opening(upload("table", file), "Table");
const openExample = () => opening(during("Making the example", act("open_example")), "Graph");

const choice = (title, text, control) => h("section.card", h("h2", title), h("p", text), control);

export const startScreen = h(
  "div.start",
  {
    onshown: async () => {
      earlier = (await fetched("list_tables")) ?? [];
      show();
    },
  },
  h("h1", "Find out what really makes a difference"),
  h("p.lead", "Bring a table, say what could cause what, and ask. Each answer comes with its uncertainty, a picture and a reason."),
  h(
    "div.choices",
    choice(
      "Your own table",
      "A CSV, Excel or Parquet file with a row for each customer, patient or case. You can also drop it here.",
      fileButton("Choose a file", openTable, { kind: "primary" }),
    ),
    choice(
      "An example",
      "20,000 simulated customers of a phone company, with the graph already drawn. Does a discount make them renew?",
      button("Try the example", openExample),
    ),
  ),
  part(
    "section.earlier",
    () => earlier,
    () =>
      earlier.length > 0 && [
        h("h2", "Go on with"),
        h("div.row", earlier.map((name) => button(name, () => opening(act("reopen", { name }))))),
      ],
  ),
);
