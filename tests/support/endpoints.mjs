// SPARQL endpoints on loopback. Each reply labels its blank nodes b0, b1, ... afresh, so a client that carries a label
// from one reply to another meets the wrong node.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer } from "node:http";
import { URL, URLSearchParams } from "node:url";

function renumberBlankNodes(results) {
  const labels = new Map();
  for (const term of (results.results?.bindings ?? []).flatMap(Object.values)) {
    if (term.type !== "bnode") continue;
    if (!labels.has(term.value)) labels.set(term.value, `b${labels.size}`);
    term.value = labels.get(term.value);
  }
  return results;
}

const escapeXml = (text) => text.replace(/[<>&"\r]/g, (character) => `&#${character.charCodeAt(0)};`);

function termToXml({ type, value, datatype, "xml:lang": language }) {
  const attribute = language ? ` xml:lang="${language}"` : datatype ? ` datatype="${escapeXml(datatype)}"` : "";
  return `<${type}${attribute}>${escapeXml(value)}</${type}>`;
}

function solutionToXml(solution) {
  const bindings = Object.entries(solution).map(([name, term]) => `<binding name="${name}">${termToXml(term)}</binding>`);
  return `<result>${bindings.join("")}</result>\n`;
}

function toXml({ head, results, boolean }) {
  const variables = (head.vars ?? []).map((name) => `<variable name="${name}"/>`).join("");
  const body = results
    ? `<results>${results.bindings.map(solutionToXml).join("")}</results>`
    : `<boolean>${boolean}</boolean>`;
  return `<?xml version="1.0"?>
<sparql xmlns="http://www.w3.org/2005/sparql-results#"><head>${variables}</head>${body}</sparql>`;
}

const writers = { json: JSON.stringify, xml: toXml };

async function readQuery(request, url) {
  if (request.method === "GET") return url.searchParams.get("query");
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  const body = Buffer.concat(chunks).toString();
  const direct = request.headers["content-type"].startsWith("application/sparql-query");
  return direct ? body : new URLSearchParams(body).get("query");
}

// Serves /NAME/json and /NAME/xml from `answer(NAME, query)`, which gives SPARQL JSON results. Returns the origin.
export async function serveEndpoints(answer) {
  const server = createServer({ noDelay: true }, async (request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    const [, name, format] = url.pathname.split("/");
    let query;
    try {
      query = await readQuery(request, url);
      const body = writers[format](renumberBlankNodes(JSON.parse(await answer(name, query))));
      response.setHeader("Content-Type", `application/sparql-results+${format}`);
      response.end(body);
    } catch (error) {
      response.statusCode = 400;
      response.setHeader("Content-Type", "text/plain");
      response.end(`${error.message} in ${query}`);
    }
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
