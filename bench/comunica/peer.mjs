// Comunica with its default settings, as a peer of the federation benchmark.
import { writeFile } from "node:fs/promises";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { createInterface } from "node:readline";
import { QueryEngine } from "@comunica/query-sparql";

const engine = new QueryEngine();
const sources = process.argv.slice(2).map((url) => ({ type: "sparql", value: url }));
const TYPES = { NamedNode: "uri", BlankNode: "bnode", Literal: "literal" };

function toJson(row) {
  return Object.fromEntries([...row].map(([variable, term]) => [
    variable.value,
    { type: TYPES[term.termType], value: term.value, datatype: term.datatype?.value, "xml:lang": term.language },
  ]));
}

async function answer({ query, output }) {
  const start = performance.now();
  const rows = await (await engine.queryBindings(query, { sources })).toArray();
  const seconds = (performance.now() - start) / 1000;
  await writeFile(output, JSON.stringify({ results: { bindings: rows.map(toJson) } }));
  return { status: 0, seconds };
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).catch((error) => ({ status: 1, error: String(error) }));
  process.stdout.write(JSON.stringify(reply) + "\n");
}
