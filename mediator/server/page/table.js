// An answer as a table. It is read as TSV, a line a row, so that a huge one can be left after its first rows.
import { html } from "./dom.js";

const ESCAPES = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

function unescaped(text) {
  return text.replace(/\\(?:u(.{4})|(.))/g, (_, code, letter) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? letter));
}

/** Up to `most` lines, and whether they are all. Throws if the response breaks off before that. */
export async function firstLines(response, most) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const lines = [""];
  while (lines.length <= most + 1) {
    const { value, done } = await reader.read();
    if (done) return { lines: lines.slice(0, -1), areAll: true };
    const [rest, ...further] = value.split("\n", most + 2);
    lines[lines.length - 1] += rest;
    lines.push(...further);
  }
  await reader.cancel();
  return { lines: lines.slice(0, most), areAll: false };
}

function cell(term, spell) {
  if (term.startsWith("<")) {
    const iri = unescaped(term.slice(1, -1));
    return html("td", { class: "iri", title: iri }, spell(iri));
  }
  if (!term.startsWith('"')) return html("td", { class: term.startsWith("_:") ? "blank" : "" }, term);
  const end = term.lastIndexOf('"');
  const suffix = term.slice(end + 1);
  const note = suffix.startsWith("^^") ? suffix.slice(0, -1).replace(/.*[<#/]/, "") : suffix;
  return html("td", {}, unescaped(term.slice(1, end)), html("small", { title: suffix }, note));
}

export function table([heading, ...rows], spell) {
  const names = heading.split("\t").map((name) => html("th", { scope: "col" }, name.slice(1)));
  const body = rows.map((row) => html("tr", {}, ...row.split("\t").map((term) => cell(term, spell))));
  return html("table", {}, html("thead", {}, html("tr", {}, ...names)), html("tbody", {}, ...body));
}
