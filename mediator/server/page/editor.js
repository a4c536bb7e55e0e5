// The query's editor: CodeMirror if the build had it, and else the bare text area.

const KEYWORDS = `ASK AS ASC AVG BASE BIND BOUND COALESCE CONCAT CONSTRUCT CONTAINS COUNT DATATYPE DESC DESCRIBE DISTINCT
  EXISTS FILTER FROM GRAPH GROUP GROUP_CONCAT HAVING IF IRI isBlank isIRI isLiteral isNumeric LANG LANGMATCHES LCASE LIMIT
  MAX MIN MINUS NAMED NOT NOW OFFSET OPTIONAL ORDER PREFIX REGEX REPLACE SAMPLE SELECT SERVICE SILENT STR STRAFTER
  STRBEFORE STRENDS STRLEN STRSTARTS SUBSTR SUM UCASE UNION VALUES WHERE YEAR`.split(/\s+/);

const USUAL_PREFIXES = [
  "dcterms: <http://purl.org/dc/terms/>",
  "foaf: <http://xmlns.com/foaf/0.1/>",
  "owl: <http://www.w3.org/2002/07/owl#>",
  "rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>",
  "rdfs: <http://www.w3.org/2000/01/rdf-schema#>",
  "schema: <https://schema.org/>",
  "skos: <http://www.w3.org/2004/02/skos/core#>",
  "xsd: <http://www.w3.org/2001/XMLSchema#>",
];
const MOST_HINTS = 50;
const MOST_IRIS = 20000;

/** Returns a function that spells an IRI with the query's prefixes. */
export function abbreviator(query) {
  const prefixes = [...query.matchAll(/PREFIX\s+([^\s:]*:)\s*<([^>]*)>/gi)];
  return (iri) => {
    const found = prefixes.find(([, , start]) => iri.startsWith(start) && /^[\w-]*$/.test(iri.slice(start.length)));
    return found ? found[1] + iri.slice(found[2].length) : `<${iri}>`;
  };
}

function hints(editor, iris) {
  const cursor = editor.getCursor();
  const before = editor.getLine(cursor.line).slice(0, cursor.ch);
  const [word] = before.match(/(<[^\s<>]*|[?$]?[\p{L}\d_:-]*)$/u);
  const query = editor.getValue();
  const candidates = /PREFIX\s+\S*$/i.test(before)
    ? USUAL_PREFIXES
    : [...(query.match(/[?$][\p{L}\d_]+/gu) ?? []), ...KEYWORDS, ...[...iris].map(abbreviator(query))];
  const fits = (text) => text !== word && text.toLowerCase().startsWith(word.toLowerCase());
  const from = { line: cursor.line, ch: cursor.ch - word.length };
  return { list: [...new Set(candidates.filter(fits))].slice(0, MOST_HINTS), from, to: cursor };
}

/** Completion offers keywords, the query's variables, usual prefixes, and the IRIs given to `learn`. */
export function createEditor(textArea) {
  if (!window.CodeMirror) return { text: () => textArea.value, learn() {} };
  const iris = new Set();
  const complete = (editor) => editor.showHint({ hint: () => hints(editor, iris), completeSingle: false });
  const editor = window.CodeMirror.fromTextArea(textArea, {
    mode: "sparql",
    lineNumbers: true,
    matchBrackets: true,
    autofocus: true,
    screenReaderLabel: textArea.ariaLabel,
    extraKeys: { "Ctrl-Space": complete, Tab: false, "Shift-Tab": false },
  });
  editor.on("inputRead", (_, change) => /^[?:]$/.test(change.text[0]) && complete(editor));
  return { text: () => editor.getValue(), learn: (iri) => iris.size < MOST_IRIS && iris.add(iri) };
}
