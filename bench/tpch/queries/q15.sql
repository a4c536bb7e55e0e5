-- The specification makes this a view, which is evaluated for each use.
WITH revenue AS NOT MATERIALIZED (
  SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS total FROM lineitem
  WHERE l_shipdate >= '1996-01-01' AND l_shipdate < '1996-04-01' GROUP BY 1)
SELECT s_suppkey, s_name, s_address, s_phone, total
FROM supplier, revenue
WHERE s_suppkey = l_suppkey AND total = (SELECT max(total) FROM revenue)
ORDER BY 1
