import { counted, duration, html } from "./dom.js";
import { abbreviator, createEditor } from "./editor.js";
import { plan } from "./plan.js";
import { firstLines, table } from "./table.js";

const MOST_ROWS = 1000;
const DOWNLOADS = [
  { name: "CSV for a spreadsheet", type: "text/x-spreadsheet", extension: "csv" },
  { name: "CSV", type: "text/csv", extension: "csv" },
  { name: "TSV", type: "text/tab-separated-values", extension: "tsv" },
  { name: "JSON", type: "application/sparql-results+json", extension: "json" },
  { name: "XML", type: "application/sparql-results+xml", extension: "xml" },
  { name: "Turtle (graphs)", type: "text/turtle", extension: "ttl" },
  { name: "N-Triples (graphs)", type: "application/n-triples", extension: "nt" },
];

const byId = (id) => document.getElementById(id);
byId("query").value = sessionStorage.query ?? byId("query").value;
const editor = createEditor(byId("query"));
let current = null;

/** Throws with the server's own words unless the status is 200. */
async function request(path, options = {}) {
  const token = byId("token").value.trim();
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers });
  if (response.status === 401) byId("sign-in").hidden = false;
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function post(path, accept, signal) {
  sessionStorage.query = editor.text();
  const headers = { "Content-Type": "application/sparql-query", Accept: accept };
  return request(path, { method: "POST", headers, body: editor.text(), signal });
}

async function run(signal) {
  const abbreviate = abbreviator(editor.text());
  const { lines, areAll } = await firstLines(await post("sparql", "text/tab-separated-values", signal), MOST_ROWS + 1);
  if (/^(true|false)$/.test(lines[0])) return { content: [html("pre", {}, lines[0])], status: "Answered" };
  const spell = (iri) => {
    editor.learn(iri);
    return abbreviate(iri);
  };
  const status = areAll ? counted(lines.length - 1, "row") : `The first ${counted(MOST_ROWS, "row")} of more`;
  return { content: [html("figure", {}, table(lines, spell))], status };
}

async function explain(signal, isMeasured) {
  const statistics = await (await post(`explain?analyze=${isMeasured}`, "application/json", signal)).json();
  return { content: plan(statistics, isMeasured), status: isMeasured ? counted(statistics.rows, "row") : "Planned" };
}

async function download(signal) {
  const { type, extension } = DOWNLOADS[byId("format").selectedIndex];
  const file = await (await post("sparql", type, signal)).blob();
  const link = html("a", { href: URL.createObjectURL(file), download: `answer.${extension}` });
  link.click();
  URL.revokeObjectURL(link.href);
  return { status: `Saved ${counted(file.size, "byte")}` };
}

function outcomeOf(failure) {
  if (failure.name === "AbortError") return { content: [], status: "Stopped" };
  const broken = "The server cannot be reached, or broke the answer off; its log has the cause.";
  const message = failure instanceof TypeError ? broken : failure.message;
  return { content: [html("pre", { class: "error", role: "alert" }, message)], status: "Failed" };
}

/** One action runs at a time: a new one stops the last. */
async function perform(action) {
  current?.abort();
  const own = (current = new AbortController());
  const start = performance.now();
  byId("stop").disabled = false;
  byId("status").textContent = "Running…";
  const { content, status } = await action(own.signal).catch(outcomeOf);
  if (current !== own) return;
  byId("stop").disabled = true;
  byId("status").textContent = `${status} (${duration((performance.now() - start) / 1000)})`;
  if (content) byId("output").replaceChildren(...content);
}

function sourceItem({ name, type, address, up, error }) {
  const state = up ? "up" : "down";
  return html("li", {}, html("span", { class: state }, `● ${state}`), html("b", {}, name), ` ${type}`,
    html("small", {}, error || address || ""));
}

async function checkSources() {
  byId("sources").replaceChildren(html("li", {}, "Checking…"));
  try {
    byId("sources").replaceChildren(...(await (await request("sources")).json()).map(sourceItem));
  } catch (failure) {
    const message = byId("sign-in").hidden || byId("token").value ? failure.message : "Sign in with your token.";
    byId("sources").replaceChildren(html("li", { class: "error" }, message));
  }
}

byId("endpoint").textContent = new URL("sparql", location.href);
byId("format").append(...DOWNLOADS.map(({ name }) => html("option", {}, name)));
byId("run").onclick = () => perform(run);
byId("explain").onclick = () => perform((signal) => explain(signal, false));
byId("analyze").onclick = () => perform((signal) => explain(signal, true));
byId("download").onclick = () => perform(download);
byId("stop").onclick = () => current.abort();
byId("check").onclick = checkSources;
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  checkSources();
};
document.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) perform(run);
};
checkSources();
