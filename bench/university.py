"""Universities in the shape of the Lehigh University Benchmark: its sizes and hierarchies, but not its generator."""

import random
from collections.abc import Iterator

NAMESPACE = "http://university.example/terms#"
PROLOGUE = f"PREFIX : <{NAMESPACE}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"

SUBCLASSES = {
    "Person": "Employee Student TeachingAssistant ResearchAssistant", "Employee": "Faculty",
    "Faculty": "Professor Lecturer", "Professor": "FullProfessor AssociateProfessor AssistantProfessor Chair",
    "Student": "UndergraduateStudent GraduateStudent", "Organization": "University Department ResearchGroup",
    "Work": "Course Research", "Course": "GraduateCourse",
}
SUBPROPERTIES = {"memberOf": "worksFor", "worksFor": "headOf",
                 "degreeFrom": "undergraduateDegreeFrom mastersDegreeFrom doctoralDegreeFrom"}
DOMAINS_AND_RANGES = {
    "advisor": "Person Professor", "degreeFrom": "Person University", "teacherOf": "Faculty Course",
    "takesCourse": "Student Course", "publicationAuthor": "Publication Person", "memberOf": "Person Organization",
    "subOrganizationOf": "Organization Organization", "headOf": "Chair Department",
    "teachingAssistantOf": "TeachingAssistant Course",
}
# How many a department has, and how many publications each.
STAFF = {"FullProfessor": (7, 10, 17), "AssociateProfessor": (10, 14, 14), "AssistantProfessor": (8, 11, 7),
         "Lecturer": (5, 7, 2)}

DEPARTMENT = "<http://d0.u0.example/>"
UNIVERSITY = "<http://u0.example/>"
# The benchmark's questions, as far as RDFS can answer them.
QUERIES = {
    "course": "?x a :GraduateStudent; :takesCourse <http://d0.u0.example/GraduateCourse0>",
    "triangle": "?x a :GraduateStudent; :memberOf ?d; :undergraduateDegreeFrom ?u . "
                "?d a :Department; :subOrganizationOf ?u . ?u a :University",
    "publications": "?x a :Publication; :publicationAuthor <http://d0.u0.example/AssistantProfessor0>",
    "professors": f"?x a :Professor; :worksFor {DEPARTMENT}; :name ?n; :emailAddress ?e; :telephone ?t",
    "members": f"?x a :Person; :memberOf {DEPARTMENT}",
    "students": "?x a :Student",
    "taught": "?x a :Student; :takesCourse ?c . ?c a :Course . "
              "<http://d0.u0.example/AssociateProfessor0> :teacherOf ?c",
    "addresses": f"?x a :Student; :memberOf ?d; :emailAddress ?e . ?d a :Department; :subOrganizationOf {UNIVERSITY}",
    "advised": "?x a :Student; :advisor ?y; :takesCourse ?c . ?y a :Faculty; :teacherOf ?c . ?c a :Course",
    "chairs": f"?x a :Chair; :worksFor ?d . ?d a :Department; :subOrganizationOf {UNIVERSITY}",
    "alumni": f"?x a :Person; :degreeFrom {UNIVERSITY}",
    "undergraduates": "?x a :UndergraduateStudent",
}


def ontology() -> str:
    lines = [f":{narrow} rdfs:{relation} :{wide} ."
             for relation, table in [("subClassOf", SUBCLASSES), ("subPropertyOf", SUBPROPERTIES)]
             for wide, narrower in table.items() for narrow in narrower.split()]
    lines += [":{} rdfs:domain :{}; rdfs:range :{} .".format(name, *ends.split())
              for name, ends in DOMAINS_AND_RANGES.items()]
    return PROLOGUE + "\n".join(lines)


def triples(universities: int, seed: int) -> Iterator[str]:
    """Lines of N-Triples, about 130,000 a university."""
    rng = random.Random(seed)
    for university in range(universities):
        yield from _describe(f"<http://u{university}.example/>", "University", {})
        for department in range(rng.randint(15, 25)):
            yield from _department(rng, f"http://d{department}.u{university}.example/", university)


def _describe(node: str, kind: str, properties: dict[str, list[str]]) -> Iterator[str]:
    yield f"{node} {TYPE} <{NAMESPACE}{kind}> .\n"
    for name, values in {"name": [f'"{node[1:-1].rpartition("/")[2] or kind}"'], **properties}.items():
        yield from (f"{node} <{NAMESPACE}{name}> {value} .\n" for value in values)


def _department(rng: random.Random, base: str, university: int) -> Iterator[str]:
    def nodes(kind: str, count: int) -> list[str]:
        return [f"<{base}{kind}{number}>" for number in range(count)]

    def person(node: str, kind: str, properties: dict[str, list[str]]) -> Iterator[str]:
        contact = {"emailAddress": [f'"{node[len(base) + 1:-1]}@{base[7:-1]}"'], "telephone": ['"xxx-xxx-xxxx"']}
        return _describe(node, kind, contact | properties)

    def school() -> list[str]:
        return [f"<http://u{rng.randrange(100)}.example/>"]

    here = [f"<{base}>"]
    yield from _describe(here[0], "Department", {"subOrganizationOf": [f"<http://u{university}.example/>"]})
    for group in nodes("ResearchGroup", rng.randint(10, 20)):
        yield from _describe(group, "ResearchGroup", {"subOrganizationOf": here})
    staff = [(node, kind) for kind, (least, most, _) in STAFF.items() for node in nodes(kind, rng.randint(least, most))]
    professors = [node for node, kind in staff if kind != "Lecturer"]
    courses = {kind: nodes(kind, len(staff) * 3 // 2) for kind in ("Course", "GraduateCourse")}
    graduates = nodes("GraduateStudent", len(staff) * 7 // 2)
    for kind, offered in courses.items():
        for course in offered:
            yield from _describe(course, kind, {})
    for number, (node, kind) in enumerate(staff):
        yield from person(node, kind, {
            "headOf" if number == 0 else "worksFor": here, "researchInterest": [f'"Research{rng.randrange(30)}"'],
            "teacherOf": [course for offered in courses.values() for course in offered[number::len(staff)]],
            **{degree: school() for degree in SUBPROPERTIES["degreeFrom"].split()}})
        for paper in range(STAFF[kind][2]):
            authors = [node, *rng.sample(graduates, rng.randrange(3))]
            yield from _describe(f"{node[:-1]}/Publication{paper}>", "Publication", {"publicationAuthor": authors})
    for node in nodes("UndergraduateStudent", len(staff) * rng.randint(8, 14)):
        yield from person(node, "UndergraduateStudent", {
            "memberOf": here, "takesCourse": rng.sample(courses["Course"], rng.randint(2, 4)),
            "advisor": rng.sample(professors, int(rng.random() < 0.2))})
    for node in graduates:
        yield from person(node, "GraduateStudent", {
            "memberOf": here, "takesCourse": rng.sample(courses["GraduateCourse"], rng.randint(1, 3)),
            "advisor": [rng.choice(professors)], "undergraduateDegreeFrom": school(),
            "teachingAssistantOf": rng.sample(courses["Course"], int(rng.random() < 0.25))})
