// The other end of oxigraph.py: one JSON command a line on stdin, one JSON reply a line on stdout.
import { spawn } from "node:child_process";
import console from "node:console";
import { webcrypto } from "node:crypto";
import { createRequire } from "node:module";
import process from "node:process";
import { createInterface } from "node:readline";

import { serveEndpoints } from "./endpoints.mjs";

// Oxigraph draws blank node labels from it, and Node 18 lacks it.
globalThis.crypto ??= webcrypto;

function freshOxigraph() {
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve("oxigraph")];
  return require("oxigraph");
}

let oxigraph = freshOxigraph();

// Oxigraph reports a panic here, as when ORDER BY meets values that it orders inconsistently. That leaves its memory
// in an unknown state, so all stores move to a new instance.
console.error = () => {
  oxigraph = freshOxigraph();
  throw new Error("Oxigraph panicked");
};

function oxigraphStore(nquads) {
  let store = null;
  const alive = () => store instanceof oxigraph.Store;
  return {
    answer(query, format) {
      if (!alive()) {
        store = new oxigraph.Store();
        store.load(nquads, { format: "nq" });
      }
      return store.query(query, { results_format: format });
    },
    close: () => alive() && store.free(),
  };
}

// Processes outlive the stores that they answer for, since starting one costs more than most tests.
const idleDrivers = [];

function startDriver(program) {
  const child = spawn(program, { stdio: ["pipe", "pipe", "inherit"] });
  return { input: child.stdin, replies: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
}

function weftStore(program, catalog) {
  let driver = idleDrivers.pop() ?? startDriver(program);
  return {
    async answer(query, format) {
      driver.input.write(`${JSON.stringify({ catalog, settings: { threads: "1" }, query, format })}\n`);
      const { value, done } = await driver.replies.next();
      if (done) {
        driver = startDriver(program);
        throw new Error("the weft-driver behind this endpoint died");
      }
      const { status, output, error } = JSON.parse(value);
      if (status !== 0) throw new Error(error);
      return output;
    },
    close: () => idleDrivers.push(driver),
  };
}

function termToJson(term) {
  const type = { NamedNode: "uri", BlankNode: "bnode", Literal: "literal" }[term.termType];
  return type && { type, value: term.value, datatype: term.datatype?.value, "xml:lang": term.language };
}

const quadToJson = (quad) => [quad.subject, quad.predicate, quad.object, quad.graph].map(termToJson).filter(Boolean);

const stores = new Map();
const origin = await serveEndpoints((name, query) => stores.get(name).answer(query, "json"));

const commands = {
  origin: () => origin,
  parse: ({ text, format, base }) => oxigraph.parse(text, { format, base_iri: base, lenient: true }).map(quadToJson),
  load: ({ name, nquads }) => void stores.set(name, oxigraphStore(nquads)),
  attach: ({ name, program, catalog }) => void stores.set(name, weftStore(program, catalog)),
  query: ({ name, query, format }) => stores.get(name).answer(query, format),
  drop({ name }) {
    stores.get(name).close();
    stores.delete(name);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = { result: await commands[request.command](request) };
  } catch (error) {
    reply = { error: error.message };
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
process.exit();
