"""The data and the queries of the campaign. The source `shop` is the one that misbehaves; `notes` is a file."""

ITEMS = 240
PRICES = {item: item % 70 for item in range(ITEMS)}

PRICE_TRIPLES = "".join(f":item{item} :price {price} .\n" for item, price in PRICES.items())
OTHER_SHOP_TRIPLES = "".join(f":item{item} :partOf :item{item // 4} ; :offer [ :days {item % 9} ] .\n"
                             for item in range(1, 90))
# Some wanted items have no price, and some prices are in both sources.
NOTE_TRIPLES = ("".join(f":item{item} a :Wanted .\n" for item in range(0, ITEMS + 30, 2))
                + "".join(f":item{item} :price {PRICES[item]} .\n" for item in range(0, ITEMS, 50)))

# Most answers repeat rows, so that neither a lost nor a doubled row can hide.
PRICE_QUERIES = {
    "scan": "SELECT ?price { ?item :price ?price }",
    "join": "SELECT ?price { ?item a :Wanted ; :price ?price }",
    "optional": "SELECT ?item ?price { ?item a :Wanted OPTIONAL { ?item :price ?price } }",
    "not exists": "SELECT ?item { ?item a :Wanted FILTER NOT EXISTS { ?item :price ?price FILTER (?price > 9) } }",
    "count": "SELECT (COUNT(*) AS ?n) (SUM(?price) AS ?sum) { ?item a :Wanted ; :price ?price }",
    "top": "SELECT ?item { ?item :price ?price } ORDER BY DESC(?price) ?item LIMIT 77",
}
QUERIES = PRICE_QUERIES | {
    "service": "SELECT ?price { ?item a :Wanted SERVICE <urn:source:shop> { ?item :price ?price } }",
    "path": "SELECT ?part { ?part :partOf+ :item1 }",
    "blank nodes": "SELECT ?item ?offer ?days { ?item a :Wanted ; :offer ?offer . ?offer :days ?days }",
}
WITHOUT_KEYS = {"scan", "top"}

SETTINGS: dict[str, list[object]] = {
    "join": ["auto", "hash", "bind", "bind"],
    "batch_rows": [16, 40, 2048],
    "batch_wait_ms": [0, 50],
    "buffered_rows": [0, 100],
    "parallel_requests": [0, 1, 4],
    "queue_batches": [0, 4],
    "threads": [1, 2],
}
