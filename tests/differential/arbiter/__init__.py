"""A naive evaluator that follows the definitions of SPARQL 1.1 to the letter, and so can overrule Oxigraph.

Oxigraph 0.5 departs from them in at least these ways:

- 13.2.1: a triple that two FROM graphs share matches twice.
- 17.2.2: a string with a language tag has no effective boolean value.
- 17.3: booleans have no order, while `<=` and `>=` hold between any term and itself.
- 18.2.2.6: a FILTER in a group of its own inside OPTIONAL sees the left side.
- 18.4: alternative paths lose duplicates, and a constant outside the graph has no zero-length path.
- 18.5: GRAPH is pushed down to triple patterns, which is wrong around sub-selects, MINUS, OPTIONAL, VALUES and BOUND.
- 18.5.1: aggregating a pattern that is known to be empty gives no row, and an error can leave COUNT unbound.
- 18.6: inside EXISTS, MINUS takes every outer variable to be shared.
"""
