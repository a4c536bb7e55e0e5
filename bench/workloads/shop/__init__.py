"""Vendors and review sites that share one vocabulary, after the FedShop benchmark: 30,000 triples a member.

A member describes part of a common catalogue under IRIs of its own, and links them to the catalogue with owl:sameAs.
"""

import functools
from collections.abc import Iterator

from bench.invent import Inventor

CATALOGUE_PRODUCTS = 4000
MEMBER_PRODUCTS = 900
KINDS = {"Feature": 200, "Category": 20, "Producer": 60}
OFFERS = 2100
REVIEWS = 2100
REVIEWERS = 300
COUNTRIES = ["US", "GB", "DE", "FR", "SE", "JP"]
LANGUAGES = ["en", "en", "de", "fr", "ja"]


def members(count: int) -> list[str]:
    return [f"{kind}{number}" for number in range(count // 2) for kind in ("vendor", "reviews")]


def turtle_of(member: str) -> Iterator[str]:
    yield f"""\
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix : <http://shop.example/terms#> .
@prefix catalogue: <http://catalogue.example/> .
@prefix my: <http://{member}.example/> ."""
    for kind, count in KINDS.items():
        for name in (f"{kind}{number}" for number in range(count)):
            yield f'my:{name} a :{kind} ; owl:sameAs catalogue:{name} ; rdfs:label "{Inventor(name).words(2)}" .'
    invent = Inventor(member)
    products = invent.skewed_sample(CATALOGUE_PRODUCTS, MEMBER_PRODUCTS)
    yield from map(product, products)
    yield from (offers if member.startswith("vendor") else reviews)(invent, products)


@functools.cache
def product(number: int) -> str:
    """Every member that has a product says the same about it."""
    invent = Inventor(f"Product{number}")
    features = ", ".join(f"my:Feature{feature}" for feature in invent.skewed_sample(KINDS["Feature"], 4))
    text = (f'my:Product{number} a :Product ; owl:sameAs catalogue:Product{number} ; rdfs:label "{invent.words(3)}" ; '
            f'rdfs:comment "{invent.words(12)}" ; :category my:Category{invent.skewed(KINDS["Category"])} ; '
            f':producer my:Producer{invent.skewed(KINDS["Producer"])} ; :feature {features} ; '
            f':weight {invent.randint(1, 2000)} ; :width {invent.randint(1, 2000)}')
    if invent.random() < 0.5:
        text += f" ; :power {invent.randint(1, 2000)}"
    if invent.random() < 0.7:
        text += f' ; :material "{invent.words(1)}"'
    return text + " ."


def offers(invent: Inventor, products: list[int]) -> Iterator[str]:
    yield (f'my:Vendor a :Vendor ; rdfs:label "{invent.words(2)}" ; :homepage my:home ; '
           f':country catalogue:{invent.choice(COUNTRIES)} .')
    for number in range(OFFERS):
        first, last = sorted([invent.day(), invent.day()])
        yield (f'my:Offer{number} a :Offer ; :product my:Product{products[invent.skewed(len(products), 1.5)]} ; '
               f':vendor my:Vendor ; :price {invent.randint(500, 999_999) / 100} ; '
               f':deliveryDays {invent.randint(1, 7)} ; :page my:page{number} ; '
               f':validFrom "{first}"^^xsd:date ; :validTo "{last}"^^xsd:date .')


def reviews(invent: Inventor, products: list[int]) -> Iterator[str]:
    for number in range(REVIEWERS):
        yield (f'my:Reviewer{number} a :Person ; :name "{invent.words(2)}" ; '
               f':country catalogue:{invent.choice(COUNTRIES)} .')
    for number in range(REVIEWS):
        ratings = "".join(f" ; :{name} {invent.randint(1, 10)}" for name in ("quality", "value")
                          if invent.random() < 0.7)
        yield (f'my:Review{number} a :Review ; :reviewOf my:Product{products[invent.skewed(len(products), 1.5)]} ; '
               f':reviewer my:Reviewer{invent.skewed(REVIEWERS)} ; :title "{invent.words(4)}" ; '
               f':text "{invent.words(20)}"@{invent.choice(LANGUAGES)} ; :date "{invent.day()}"^^xsd:date{ratings} .')
