"""Reads and writes the one-file cases of tests/cases, whose README describes the format."""

import re
import textwrap
from dataclasses import dataclass, field

from tests.support import oxigraph, terms
from tests.support.answers import UNBOUND, Answer
from tests.support.members import Member

_TERM = re.compile(r'"(?:[^"\\]|\\.)*"\S*|\S+')
ANY_KIND = "any"
FLAGS: dict[str, dict[str, object]] = {"service_only": {"service_only": True}, "with_summary": {"changes": "never"}}


@dataclass
class Case:
    members: list[Member] = field(default_factory=list)
    query: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    expected: Answer | None = None  # None if the query must fail.
    error: str = ""  # Part of the message that it must then give.
    oxigraph_differs: bool = False


def read(text: str) -> Case:
    case = Case()
    for heading, indented in re.findall(r"^(\w.*)\n((?: .*\n|\n)*)", text, re.MULTILINE):
        body = textwrap.dedent(indented).strip()
        match heading.split():
            case ["source", name, *options]:
                case.members.append(_read_member(name, options, body))
            case ["settings"]:
                case.settings = dict(line.split(" = ") for line in body.split("\n"))
            case ["query"]:
                case.query = terms.PROLOGUE + body
            case ["expect", "unordered"]:
                case.expected = _read_table(body)
            case ["expect", "ordered"]:
                case.expected = _read_table(body).in_this_order()
            case ["expect", "true" | "false" as value]:
                case.expected = Answer.of_boolean(value == "true")
            case ["expect", "graph"]:
                case.expected = Answer.of_quads(oxigraph.parse(terms.PROLOGUE + body, "ttl"))
            case ["expect", "failure"]:
                case.error = body
            case ["oxigraph", "differs"]:
                case.oxigraph_differs = True
            case _:
                raise ValueError(f"unknown section: {heading}")
    if not case.query or not (case.expected or case.error):
        raise ValueError("a case needs a query and an expectation")
    return case


def _read_member(name: str, options: list[str], trig: str) -> Member:
    keys = {key: value for option in options for key, value in FLAGS.get(option, {}).items()}
    kind = next((option for option in options if option.isalpha()), ANY_KIND)
    variant = next((int(option) for option in options if option.isdigit()), 0)
    quads = terms.scope_blank_nodes(oxigraph.parse(terms.PROLOGUE + trig, "trig"), name)
    return Member(name, kind, quads, variant, keys)


def _read_table(text: str) -> Answer:
    header, *rows = [["" if cell == UNBOUND else cell for cell in _TERM.findall(line) if cell != "-"]
                     for line in text.split("\n")]
    return oxigraph.parse_table([name[1:] for name in header], rows)


def write(case: Case) -> str:
    assert case.expected
    sections = [(f"source {member.name} {member.kind} {member.variant}{' with_summary' * ('changes' in member.keys)}",
                 [_trig(quad) for quad in member.quads]) for member in case.members]
    if case.settings:
        sections.append(("settings", [f"{key} = {value}" for key, value in case.settings.items()]))
    sections.append(("query", case.query.removeprefix(terms.PROLOGUE).split("\n")))
    sections.append(_expectation(case.expected))
    return "".join(heading + "\n" + "".join(f"  {line}\n" for line in lines) for heading, lines in sections)


def _trig(quad: terms.Quad) -> str:
    triple = " ".join(map(terms.abbreviate, quad[:3]))
    return f"{terms.abbreviate(quad.graph)} {{ {triple} }}" if quad.graph else f"{triple} ."


def _expectation(answer: Answer) -> tuple[str, list[str]]:
    if answer.variables == ["boolean"]:
        return f"expect {answer.lines()[1]}", []
    if answer.variables == list(terms.Quad._fields):
        return "expect graph", [_trig(terms.Quad(**solution)) for solution in answer.solutions]
    ordered = answer.ranks is not None and len(set(answer.ranks)) > 1
    return f"expect {'ordered' if ordered else 'unordered'}", [line or "-" for line in answer.lines()]
