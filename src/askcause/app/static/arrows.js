// The drawing: boxes to move, and arrows to draw, reverse and delete.

import { bounds, cameraFor } from "./camera.js";
import { button, empty } from "./controls.js";
import { curve, HEIGHT } from "./curves.js";
import { h, svg } from "./dom.js";
import { edit, show, state, view } from "./store.js";
import { box, choose, dropping, shownPath, withSelected } from "./variable.js";

const MOST_DRAWN = 120;
const STEP = 20;
const TONES = ["plain", "on-path", "chosen"];

export const isCrowded = () => state.graph.edges.length > MOST_DRAWN;

export function edgeButtons([a, b, symbol], at) {
  const name = `${a} ${symbol === "->" ? "→" : symbol} ${b}`;
  const doing = (text, how, given) =>
    button(text, () => (edit(how, given, at?.()), show({ edge: null })), { kind: "small", label: `${text} ${name}` });
  return [
    symbol === "->" && doing("Reverse", "reverse", { a, b }),
    !["->", "<->"].includes(symbol) && [doing(`To ${b}`, "connect", { a, b }), doing(`To ${a}`, "connect", { a: b, b: a })],
    doing("Delete", "disconnect", { a, b, symbol }),
  ];
}

function markers() {
  const marker = (id, shape) =>
    svg("marker", { id, viewBox: "0 0 12 12", refX: 11, refY: 6, markerWidth: 12, markerHeight: 12 },
      { markerUnits: "userSpaceOnUse", orient: "auto-start-reverse" }, shape);
  return svg(
    "defs",
    TONES.map((tone) => marker(`head-${tone}`, svg(`path.head.${tone}`, { d: "M0 1 12 6 0 11z" }))),
    marker("ring", svg("circle.ring", { cx: 6, cy: 6, r: 4 })),
  );
}

function line(edge, { d }, tone) {
  const symbol = edge[2];
  const end = (mark) => ("<>".includes(mark) ? `url(#head-${tone})` : mark === "o" && "url(#ring)");
  return svg(
    `g.edge.${tone}.${symbol === "<->" ? "hidden-cause" : ""}`,
    { "data-edge": `${edge[0]} ${symbol} ${edge[1]}`, onclick: () => show({ edge, selected: [] }) },
    svg("path.reach", { d }),
    svg("path.stroke", { d, "marker-start": end(symbol[0]), "marker-end": end(symbol.at(-1)) }),
  );
}

// Where the pointer is, in the drawing's own lengths.
function pointOf(event) {
  const { left, top } = document.querySelector(".drawing .world").getBoundingClientRect();
  return [(event.clientX - left) / view.camera.zoom, (event.clientY - top) / view.camera.zoom].map(Math.round);
}

function follow(start, move, end) {
  const target = start.currentTarget;
  let moved = false;
  start.stopPropagation();
  if (start.button !== 0) return;
  target.setPointerCapture(start.pointerId);
  target.onpointermove = (event) => {
    moved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 4;
    if (moved) move(event);
  };
  target.onpointerup = (event) => {
    target.onpointermove = target.onpointerup = null;
    end(event, moved);
  };
}

function drawFrom(node, start) {
  const sketched = svg("path.stroke", { "marker-end": "url(#head-chosen)" });
  const group = svg("g.edge.chosen", sketched);
  document.querySelector(".drawing svg").append(group);
  follow(
    start,
    (event) => sketched.setAttribute("d", `M ${node.place} L ${pointOf(event)}`),
    async ({ clientX: x, clientY: y }) => {
      const b = document.elementFromPoint(x, y)?.closest(".drawing .variable")?.dataset.name;
      if (b !== undefined && b !== node.name) await edit("connect", { a: node.name, b }, { x, y });
      group.remove();
    },
  );
}

function placed(node) {
  const { name, place, width } = node;
  const style = ([x, y]) => `left: ${x - width / 2}px; top: ${y - HEIGHT / 2}px; width: ${width}px`;
  const nudge = (dx, dy) => () => edit("move", { name, place: [place[0] + dx * STEP, place[1] + dy * STEP] });
  const keys = { ArrowLeft: nudge(-1, 0), ArrowRight: nudge(1, 0), ArrowUp: nudge(0, -1), ArrowDown: nudge(0, 1) };
  const onpointerdown = (start) => {
    const [element, from] = [start.currentTarget, pointOf(start)];
    const to = (event) => pointOf(event).map((value, axis) => place[axis] + value - from[axis]);
    follow(
      start,
      (event) => element.setAttribute("style", style(to(event))),
      (event, moved) => (moved ? edit("move", { name, place: to(event) }) : choose(name, event)),
    );
  };
  const handle = h("i.handle", { title: "Drag to what this causes", onpointerdown: (event) => drawFrom(node, event) });
  const Delete = () => edit("remove", { names: withSelected(name) });
  return box(name, { ...keys, Delete }, { style: style(place), onpointerdown }, handle);
}

function lines() {
  const { nodes, edges } = state.graph;
  const named = new Map(nodes.map((node) => [node.name, node]));
  const between = (a, b, bent) => curve(named.get(a), named.get(b), isCrowded() ? [] : nodes, bent);
  const path = shownPath();
  const onPath = ([a, b]) => path.includes(a) && path.includes(b) && Math.abs(path.indexOf(a) - path.indexOf(b)) === 1;
  const isChosen = (edge) => JSON.stringify(edge) === JSON.stringify(view.edge);
  const isShown = (edge) =>
    !isCrowded() || isChosen(edge) || onPath(edge) || view.selected.some((name) => edge.slice(0, 2).includes(name));
  let menu;
  const drawn = edges.filter(isShown).map((edge) => {
    const shape = between(edge[0], edge[1], edge[2] === "<->");
    if (isChosen(edge)) {
      const [x, y] = shape.middle;
      menu = h("div.edge-menu", { style: `left: ${x}px; top: ${y}px` }, edgeButtons(edge, () => menu.getBoundingClientRect()));
    }
    return line(edge, shape, isChosen(edge) ? "chosen" : onPath(edge) ? "on-path" : "plain");
  });
  const suggested = state.suggestions.map(({ pair }) => svg("path.suggested", { d: between(...pair).d }));
  return [svg("svg", { "aria-hidden": true }, markers(), suggested, drawn), menu];
}

export function arrows(frame) {
  const { nodes } = state.graph;
  if (nodes.length === 0) {
    const text = "Drag columns here from the left. Then drag from the dot on a cause to the thing that it affects.";
    view.camera = null;
    return h("div.board", h("div.next-lane.first", dropping((names) => edit("add", { names })), empty("Draw what causes what", text)));
  }
  const { zoom, origin } = cameraFor(frame);
  const [width, height] = bounds().high.map((edge, axis) => (edge - origin[axis]) * zoom);
  return h(
    "div.drawing",
    { style: `width: ${width}px; height: ${height}px` },
    { onclick: (event) => event.target === event.currentTarget && show({ selected: [], edge: null }) },
    dropping((names, event) => edit("add", { names, place: pointOf(event) })),
    h("div.world", { style: `transform: scale(${zoom}) translate(${-origin[0]}px, ${-origin[1]}px)` }, lines(), nodes.map(placed)),
  );
}
