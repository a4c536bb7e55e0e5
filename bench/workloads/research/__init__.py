"""Five members about research, each with a vocabulary of its own: 800,000 triples in all.

They meet at the IRIs of people and institutes, and at DOIs, which are plain strings. All links are skewed.
"""

from collections.abc import Iterator

from bench.invent import Inventor

PAPERS = 50_000
PEOPLE = 30_000
GRANTS = 20_000
INSTITUTES = 2000
TOPICS = 200
FUNDERS = 40
# Each lies within one of the next.
PLACES = [("city", 500), ("region", 100), ("country", 25), ("continent", 5)]


def doi(paper: int) -> str:
    return f'"10.5555/{paper * 7919 % PAPERS:05}"'


def papers(invent: Inventor) -> Iterator[str]:
    for number in range(PAPERS):
        # Four authors on average, and so 200,000 authorships.
        authors = ", ".join(f"person:{author}" for author in invent.skewed_sample(PEOPLE, 2 + number % 5))
        yield (f'paper:{number} :title "{invent.words(5)}" ; :year {2025 - invent.skewed(30, 1.5)} ; '
               f':doi {doi(number)} ; :topic topic:{invent.skewed(TOPICS)} ; :author {authors} .')


def people(invent: Inventor) -> Iterator[str]:
    for number in range(PEOPLE):
        email = f' ; :email "p{number}@people.example"' if invent.random() < 0.6 else ""
        yield (f'person:{number} :name "{invent.words(2).title()}" ; :born {invent.randint(1940, 2000)} ; '
               f':worksAt institute:{invent.skewed(INSTITUTES)}{email} .')


def places(invent: Inventor) -> Iterator[str]:
    for (kind, count), (larger, larger_count) in zip([("institute", INSTITUTES), *PLACES], PLACES):
        for number in range(count):
            yield (f'{kind}:{number} a :{kind.title()} ; :label "{kind.title()} {number}" ; '
                   f':within {larger}:{invent.skewed(larger_count, 1.5)} .')


def citations(invent: Inventor) -> Iterator[str]:
    for number in range(PAPERS):
        yield f"work:{number} :identifier {doi(number)} ."
        for cited in invent.skewed_sample(number, min(number, invent.randint(0, 5)), 3):
            yield f"work:{number} :cites work:{cited} ."
        if invent.random() < 0.03:
            yield f"work:{number} :retractedIn {invent.randint(2000, 2025)} ."


def grants(invent: Inventor) -> Iterator[str]:
    for number in range(GRANTS):
        yield (f'grant:{number} :title "{invent.words(4)}" ; :funder "Fund {invent.skewed(FUNDERS)}" ; '
               f':amount {invent.randint(10, 2000) * 1000} ; :awarded {invent.randint(2000, 2025)} ; '
               f':holder person:{invent.skewed(PEOPLE)} ; :resultedIn {doi(invent.skewed(PAPERS))} .')


MEMBERS = {generate.__name__: generate for generate in (papers, people, places, citations, grants)}
HOMES = {"paper": "papers", "topic": "papers", "person": "people", "institute": "places", "work": "citations",
         "grant": "grants", **{kind: "places" for kind, _ in PLACES}}


def turtle_of(member: str) -> Iterator[str]:
    yield f"@prefix : <http://{member}.example/terms#> ."
    for kind, home in HOMES.items():
        yield f"@prefix {kind}: <http://{home}.example/{kind}/> ."
    yield from MEMBERS[member](Inventor(member))
