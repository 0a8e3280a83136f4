// The server's state, what only this tab knows, and the one way to change each.

import { complain, stopComplaining } from "./controls.js";
import { h, redraw } from "./dom.js";

const POLL_MS = 400;
const MOST_UPLOADED = 2e9;
const STOPPED = "The workbench is not running. Your work is kept: start `askcause open` again, and use its new address.";

export const state = {};
export const view = {
  table: null,
  screen: null,
  mode: null,
  selected: [],
  edge: null,
  camera: null,
  question: "effect",
  drafts: {},
  answer: null,
  ...JSON.parse(sessionStorage.getItem("view")),
  waiting: null,
};

export function show(changes = {}) {
  Object.assign(view, changes);
  sessionStorage.setItem("view", JSON.stringify({ ...view, camera: null }));
  document.dispatchEvent(new Event("showing"));
  redraw();
}

// Every request names the table that this tab shows, since another tab may have opened another.
export const address = (path, query = {}) => `${path}?${new URLSearchParams({ table: view.table ?? "", ...query })}`;

let last = Promise.resolve();
let poll;

// Requests go one after another, so that no reply can bring back an older state.
function post(path, body, { at, query } = {}) {
  last = last.then(async () => {
    const reply = await fetch(address(path, query), { method: "POST", body })
      .then((response) => response.json())
      .catch(() => ({ problem: STOPPED }));
    clearTimeout(poll);
    if (reply.state?.busy) poll = setTimeout(look, POLL_MS);
    if (reply.state) take(reply.state);
    if (reply.problem) complain(reply.problem, at);
    return reply;
  });
  return last;
}

function take(news) {
  const otherTable = view.table && view.table !== news.table?.key;
  Object.assign(state, news);
  const names = new Set([...(state.table?.names ?? []), ...(state.graph?.nodes ?? []).map((node) => node.name)]);
  show({
    table: news.table?.key,
    selected: view.selected.filter((name) => names.has(name)),
    ...(otherTable && { mode: null, edge: null, camera: null, drafts: {}, answer: null }),
  });
}

export const fetched = async (action, given = {}) => (await post(`do/${action}`, JSON.stringify(given))).result;
export const look = () => fetched("look");

// Resolves to {result} or {problem}. The problem has been shown, near `at` if that is given.
export function act(action, given = {}, at = null) {
  stopComplaining();
  return post(`do/${action}`, JSON.stringify(given), { at });
}

export const edit = (how, given = {}, at = null) => act("edit", { how, ...given }, at);

export async function during(waiting, work) {
  show({ waiting });
  const reply = await work;
  show({ waiting: null });
  return reply;
}

export async function upload(what, file) {
  stopComplaining();
  if (file.size <= MOST_UPLOADED) {
    return during(`Opening ${file.name}`, post(`upload/${what}`, file, { query: { name: file.name } }));
  }
  const problem = `${file.name} is over 2 GB, the limit for the page. A table of any size opens with: askcause open FILE`;
  complain(problem);
  return { problem };
}

export async function download(path, name) {
  const response = await during(`Making ${name}`, fetch(address(path)).catch(() => null));
  if (!response?.ok) return complain(STOPPED);
  if (response.headers.get("Content-Type").includes("json")) return complain((await response.json()).problem);
  h("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
}

export const nodeOf = (name) => state.graph.nodes.find((node) => node.name === name);
export const observed = () => state.graph.nodes.filter((node) => !node.hidden).map((node) => node.name);
export const columnOf = (name) => state.table.columns.find((one) => one.name === (nodeOf(name)?.column ?? name));
export const stem = () => state.table.name.replace(/\..*/, "");
