// A plan as a picture: a tree of operators, whose rows flow upwards.
import { counted, duration, html, svg } from "./dom.js";

const BOX = { width: 236, height: 72, letters: 33 };
const CELL = { width: 252, height: 108 };
const SMALLEST_SCALE = 0.75;

const cut = (text, most = BOX.letters) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const sourcesOf = (operator) => operator.requests.flatMap((request) => request.sources);

/** Gives each leaf a column of its own, and puts an operator above the middle of its inputs. */
function layOut(operator, depth, extent) {
  extent.rows = Math.max(extent.rows, depth + 1);
  const inputs = operator.inputs.map((input) => layOut(input, depth + 1, extent));
  const x = inputs.length > 0 ? (inputs[0].x + inputs.at(-1).x) / 2 : (extent.columns++ + 0.5) * CELL.width;
  return { operator, inputs, x, y: depth * CELL.height + 2 };
}

function figures(operator, isMeasured) {
  if (!isMeasured) return `about ${counted(Math.round(operator.estimated_rows), "row")}`;
  return `${counted(operator.rows_out, "row")}, ${duration(operator.seconds)}`;
}

function requests(operator, isMeasured) {
  const sources = sourcesOf(operator);
  if (sources.length === 0) return "";
  const count = isMeasured ? `${counted(operator.requests_sent, "request")} to` : "from";
  return `${count} ${sources.join(", ")}`;
}

function details(operator) {
  return [
    `${operator.role ? `${operator.role}: ` : ""}${operator.name} ${operator.detail}`,
    ...operator.requests.map(({ sources, text }) => `to ${sources.join(", ")}\n${text.trim()}`),
    ...operator.left_out.map(({ sources, reason }) => `not to ${sources.join(", ")}: ${reason}`),
  ].join("\n\n");
}

function box({ operator, x, y }, isMeasured, select) {
  const lines = [
    ["name", operator.name],
    ["detail", operator.detail],
    ["figures", figures(operator, isMeasured)],
    ["requests", requests(operator, isMeasured)],
  ];
  const group = svg(
    "g",
    { class: operator.requests.length > 0 ? "reads" : "", transform: `translate(${x - BOX.width / 2} ${y})`, tabindex: 0 },
    svg("title", {}, details(operator)),
    svg("rect", { width: BOX.width, height: BOX.height, rx: 6 }),
    ...lines.map(([kind, text], i) => svg("text", { class: kind, x: 9, y: 17 + 15.5 * i }, cut(text))),
  );
  group.addEventListener("focusin", () => select(operator));
  return group;
}

function shapes(node, isMeasured, select) {
  const links = node.inputs.map(({ x, y }) => svg("path", { d: `M${node.x} ${node.y + BOX.height}v10H${x}V${y}` }));
  const roles = node.inputs.map(({ x, y, operator }) => svg("text", { class: "role", x, y: y - 8 }, cut(operator.role)));
  return [...links, ...roles, box(node, isMeasured, select), ...node.inputs.flatMap((input) => shapes(input, isMeasured, select))];
}

/** `statistics` is what /explain gives. */
export function plan(statistics, isMeasured) {
  const extent = { columns: 0, rows: 0 };
  const root = layOut(statistics.operators[0], 0, extent);
  const selected = html("pre", { id: "selected" }, "Select an operator to see all of it.");
  const [width, height] = [extent.columns * CELL.width, (extent.rows - 1) * CELL.height + BOX.height + 4];
  const picture = svg(
    "svg",
    { width, viewBox: `0 0 ${width} ${height}`, "aria-label": "Plan" },
    ...shapes(root, isMeasured, (operator) => selected.replaceChildren(details(operator))),
  );
  picture.style.minWidth = `${width * SMALLEST_SCALE}px`;
  const traffic = Object.entries(statistics.sources)
    .filter(([, { requests }]) => requests > 0)
    .map(([name, { requests }]) => `${name}: ${counted(requests, "round trip")}`);
  return [html("figure", {}, picture), selected, html("p", { class: "totals" }, traffic.join("; "))];
}
