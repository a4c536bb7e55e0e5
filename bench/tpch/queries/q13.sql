SELECT orders, count(*)
FROM (SELECT count(o_orderkey) AS orders
      FROM customer LEFT JOIN orders ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
      GROUP BY c_custkey) c
GROUP BY 1 ORDER BY 2 DESC, 1 DESC
