// The table as it was read: a line for each column, and the options that change the reading.

import { TYPES } from "./advice.js";
import { among, button, counted, field, notice, select } from "./controls.js";
import { h, part } from "./dom.js";
import { act, show, state } from "./store.js";

const ROLES = {
  counts: ["Counts", "How many identical rows each row stands for."],
  weights: ["Weights", "Survey weights."],
  cluster: ["Cluster", "The shop, school or person whose rows belong together."],
};
const FILE_OPTIONS = {
  sheet: ["Sheet", "Of a workbook."],
  encoding: ["Encoding", "If letters look wrong, name it, as in cp1250."],
};

const readAs = (changes) => act("read_as", changes);

function typeOf({ name, kind }) {
  const types = new Map(Object.entries(state.table.reading.types ?? {}));
  const detected = kind && !types.has(name) ? `${TYPES[kind]} (detected)` : "Detect it";
  const choose = (type) => act("set_type", { column: name, kind: type });
  return select(`Type of ${name}`, [[null, detected], ...Object.entries(TYPES)], types.get(name), choose);
}

function bars({ bars }) {
  const tallest = Math.max(...bars.map(([, share]) => share));
  const bar = ([title, share]) => h("i", { title, style: `height: ${(100 * share) / tallest}%` });
  return h("div.bars", { "aria-hidden": true }, bars.map(bar));
}

function blanks(column) {
  if (!column.blanks) return h("span.faint", "none");
  const percent = (100 * column.blanks) / state.table.rows;
  return `${column.blanks.toLocaleString("en")} (${percent < 1 ? "under 1" : Math.round(percent)}%)`;
}

function line(column) {
  const cells = column.kind
    ? [
        h("td", blanks(column)),
        h("td", bars(column)),
        h("td", column.summary, h("small", `Read as ${column.reading}`), column.warnings.map((one) => notice("caution", one))),
      ]
    : h("td", { colspan: 3 }, column.problem ? notice("caution", column.problem) : h("span.faint", "Reading…"));
  return h("tr", h("th", { scope: "row" }, column.name), h("td", typeOf(column)), cells);
}

function columns() {
  const { name, rows, names, columns, problem, warnings } = state.table;
  if (problem) {
    const other = button("Choose another file", () => show({ screen: "Start" }));
    return [h("h1", `${name} cannot be read`), notice("fault", problem), h("div.row", other)];
  }
  const headings = ["Column", "Type", "Blanks", "Distribution", "Values"].map((text) => h("th", { scope: "col" }, text));
  return [
    h("h1", name, h("small", `${rows === null ? "Counting rows" : counted(rows, "row")} · ${counted(names.length, "column")}`)),
    warnings.map((warning) => notice("caution", warning)),
    h("table.columns", h("thead", h("tr", headings)), h("tbody", columns.map(line))),
  ];
}

function options() {
  const { names, reading } = state.table;
  const role = ([option, [label, hint]]) => {
    const columns = among([...new Set([...names, reading[option]].filter(Boolean))], "None");
    return field(label, select(label, columns, reading[option], (name) => readAs({ [option]: name })), hint);
  };
  const typed = ([option, [label, hint]]) => {
    const onchange = (event) => readAs({ [option]: event.target.value.trim() || null });
    return field(label, h("input", { value: reading[option], placeholder: "Detected", "data-key": label, onchange }), hint);
  };
  return [
    button("Next: what causes what", () => show({ screen: "Graph" }), { kind: "primary", disabled: !!state.table.problem }),
    h("h2", "Special columns"),
    Object.entries(ROLES).map(role),
    h("h2", "The file"),
    Object.entries(FILE_OPTIONS).map(typed),
  ];
}

export const tableScreen = h(
  "div.table-screen",
  part("section.sheet.stack", () => state.table, columns),
  part("aside.side.stack", () => [state.table.names, state.table.reading, state.table.problem], options),
);
