-- Tables in the shape of TPC-H, filled from :scale and :seed. The columns, sizes and distributions follow the
-- specification; the rows are not those of its dbgen, so the figures are no TPC-H results.

-- A number from low to high, which depends only on the seed, the row and the stream.
SELECT format('CREATE FUNCTION draw(key bigint, stream int, low bigint, high bigint) RETURNS bigint IMMUTABLE
  RETURN low + (hashint8extended(key * 64 + stream, %s) & 9223372036854775807) %% (high - low + 1)', :seed) \gexec
CREATE FUNCTION pick(key bigint, stream int, VARIADIC choices text[]) RETURNS text IMMUTABLE
  RETURN choices[draw(key, stream, 1, cardinality(choices))];
CREATE FUNCTION colour(key bigint, stream int) RETURNS text IMMUTABLE RETURN pick(key, stream,
  'almond', 'azure', 'beige', 'black', 'blue', 'brown', 'coral', 'cream', 'cyan', 'forest', 'frosted', 'ghost', 'green',
  'grey', 'honey', 'indian', 'ivory', 'khaki', 'lace', 'lemon', 'lime', 'linen', 'maroon', 'metallic', 'midnight',
  'mint', 'misty', 'navy', 'olive', 'orange', 'orchid', 'pale', 'papaya', 'peach', 'peru', 'pink', 'plum', 'powder',
  'puff', 'purple', 'red', 'rose', 'rosy', 'royal', 'saddle', 'salmon', 'sandy', 'sienna', 'sky', 'slate', 'smoke',
  'snow', 'spring', 'steel', 'tan', 'thistle', 'tomato', 'violet', 'wheat', 'white', 'yellow');
SELECT string_agg(pick(n, 0, 'carefully', 'final', 'deposits', 'special', 'requests', 'sleep', 'quickly', 'pending',
  'packages', 'ironic', 'accounts', 'above', 'the', 'regular', 'ideas', 'bold', 'foxes', 'haggle', 'even', 'theodolites',
  'express', 'pinto', 'beans', 'wake', 'among', 'silent', 'platelets', 'daring', 'excuses', 'nag'), ' ' ORDER BY n) AS words
FROM generate_series(1, 20000) n \gset
SELECT format('CREATE FUNCTION prose(key bigint, stream int, longest int) RETURNS text IMMUTABLE
  RETURN encode(substr(%L::bytea, draw(key, stream, 1, 100000)::int, draw(key, stream + 1, longest / 4, longest)::int),
                ''escape'')', :'words') \gexec
CREATE FUNCTION phone(key bigint, nation bigint) RETURNS text IMMUTABLE RETURN (nation + 10)::text || '-' ||
  draw(key, 50, 100, 999)::text || '-' || draw(key, 51, 100, 999)::text || '-' || draw(key, 52, 1000, 9999)::text;
CREATE FUNCTION price(part bigint) RETURNS numeric IMMUTABLE
  RETURN (90000 + part / 10 % 20001 + 100 * (part % 1000)) * 0.01;
CREATE FUNCTION supplier_of(part bigint, n bigint, suppliers bigint) RETURNS bigint IMMUTABLE
  RETURN (part + part / suppliers + n * (suppliers / 4)) % suppliers + 1;

SELECT (:scale * 10000)::int AS suppliers, (:scale * 200000)::int AS parts, (:scale * 150000)::int AS customers \gset

CREATE TABLE region (r_regionkey int NOT NULL, r_name varchar(25) NOT NULL, r_comment varchar(152) NOT NULL);
INSERT INTO region SELECT n - 1, name, prose(n, 1, 115)
FROM unnest('{AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST}'::text[]) WITH ORDINALITY r(name, n);

CREATE TABLE nation (n_nationkey int NOT NULL, n_name varchar(25) NOT NULL, n_regionkey int NOT NULL,
  n_comment varchar(152) NOT NULL);
INSERT INTO nation SELECT n - 1, name, region, prose(n, 3, 114)
FROM unnest('{ALGERIA,ARGENTINA,BRAZIL,CANADA,EGYPT,ETHIOPIA,FRANCE,GERMANY,INDIA,INDONESIA,IRAN,IRAQ,JAPAN,JORDAN,KENYA,
              MOROCCO,MOZAMBIQUE,PERU,CHINA,ROMANIA,SAUDI ARABIA,VIETNAM,RUSSIA,UNITED KINGDOM,UNITED STATES}'::text[],
            '{0,1,1,1,4,0,3,3,2,2,4,4,2,4,0,0,0,1,2,3,4,2,3,3,1}'::int[]) WITH ORDINALITY t(name, region, n);

CREATE TABLE supplier (s_suppkey int NOT NULL, s_name varchar(25) NOT NULL, s_address varchar(40) NOT NULL,
  s_nationkey int NOT NULL, s_phone varchar(15) NOT NULL, s_acctbal numeric(15, 2) NOT NULL,
  s_comment varchar(101) NOT NULL);
INSERT INTO supplier SELECT k, 'Supplier#' || lpad(k::text, 9, '0'), md5('s' || k), draw(k, 1, 0, 24),
  phone(k, draw(k, 1, 0, 24)), draw(k, 2, -99999, 999999) * 0.01,
  CASE draw(k, 3, 1, 500) WHEN 1 THEN 'Customer files Complaints' ELSE prose(k, 4, 100) END
FROM generate_series(1, :suppliers) k;

CREATE TABLE part (p_partkey int NOT NULL, p_name varchar(55) NOT NULL, p_mfgr varchar(25) NOT NULL,
  p_brand varchar(10) NOT NULL, p_type varchar(25) NOT NULL, p_size int NOT NULL, p_container varchar(10) NOT NULL,
  p_retailprice numeric(15, 2) NOT NULL, p_comment varchar(23) NOT NULL);
INSERT INTO part SELECT k, concat_ws(' ', colour(k, 6), colour(k, 7), colour(k, 8), colour(k, 9)),
  'Manufacturer#' || draw(k, 10, 1, 5), 'Brand#' || draw(k, 10, 1, 5) || draw(k, 11, 1, 5),
  concat_ws(' ', pick(k, 12, 'STANDARD', 'SMALL', 'MEDIUM', 'LARGE', 'ECONOMY', 'PROMO'),
            pick(k, 13, 'ANODIZED', 'BURNISHED', 'PLATED', 'POLISHED', 'BRUSHED'),
            pick(k, 14, 'TIN', 'NICKEL', 'BRASS', 'STEEL', 'COPPER')),
  draw(k, 15, 1, 50),
  pick(k, 16, 'SM', 'LG', 'MED', 'JUMBO', 'WRAP') || ' ' ||
    pick(k, 17, 'CASE', 'BOX', 'BAG', 'JAR', 'PKG', 'PACK', 'CAN', 'DRUM'),
  price(k), prose(k, 18, 22)
FROM generate_series(1, :parts) k;

CREATE TABLE partsupp (ps_partkey int NOT NULL, ps_suppkey int NOT NULL, ps_availqty int NOT NULL,
  ps_supplycost numeric(15, 2) NOT NULL, ps_comment varchar(199) NOT NULL);
INSERT INTO partsupp SELECT k / 4, supplier_of(k / 4, k % 4, :suppliers), draw(k, 20, 1, 9999),
  draw(k, 21, 100, 100000) * 0.01, prose(k, 22, 198)
FROM generate_series(4, :parts * 4 + 3) k;

CREATE TABLE customer (c_custkey int NOT NULL, c_name varchar(25) NOT NULL, c_address varchar(40) NOT NULL,
  c_nationkey int NOT NULL, c_phone varchar(15) NOT NULL, c_acctbal numeric(15, 2) NOT NULL,
  c_mktsegment varchar(10) NOT NULL, c_comment varchar(117) NOT NULL);
INSERT INTO customer SELECT k, 'Customer#' || lpad(k::text, 9, '0'), md5('c' || k), draw(k, 24, 0, 24),
  phone(k, draw(k, 24, 0, 24)), draw(k, 25, -99999, 999999) * 0.01,
  pick(k, 26, 'AUTOMOBILE', 'BUILDING', 'FURNITURE', 'MACHINERY', 'HOUSEHOLD'), prose(k, 27, 116)
FROM generate_series(1, :customers) k;

CREATE FUNCTION ordered_on(key bigint) RETURNS date IMMUTABLE RETURN date '1992-01-01' + draw(key, 29, 0, 2405)::int;

CREATE TABLE lineitem (l_orderkey int NOT NULL, l_partkey int NOT NULL, l_suppkey int NOT NULL,
  l_linenumber int NOT NULL, l_quantity numeric(15, 2) NOT NULL, l_extendedprice numeric(15, 2) NOT NULL,
  l_discount numeric(15, 2) NOT NULL, l_tax numeric(15, 2) NOT NULL, l_returnflag varchar(1) NOT NULL,
  l_linestatus varchar(1) NOT NULL, l_shipdate date NOT NULL, l_commitdate date NOT NULL, l_receiptdate date NOT NULL,
  l_shipinstruct varchar(25) NOT NULL, l_shipmode varchar(10) NOT NULL, l_comment varchar(44) NOT NULL);
INSERT INTO lineitem SELECT k / 7, part, supplier_of(part, draw(k, 33, 0, 3), :suppliers), k % 7 + 1, quantity,
  quantity * price(part), draw(k, 34, 0, 10) * 0.01, draw(k, 35, 0, 8) * 0.01,
  CASE WHEN shipped + transit > '1995-06-17' THEN 'N' ELSE pick(k, 36, 'R', 'A') END,
  CASE WHEN shipped > '1995-06-17' THEN 'O' ELSE 'F' END,
  shipped, ordered_on(k / 7) + draw(k, 37, 30, 90)::int, shipped + transit,
  pick(k, 38, 'DELIVER IN PERSON', 'COLLECT COD', 'NONE', 'TAKE BACK RETURN'),
  pick(k, 39, 'REG AIR', 'AIR', 'RAIL', 'SHIP', 'TRUCK', 'MAIL', 'FOB'), prose(k, 40, 43)
FROM (SELECT k, draw(k, 31, 1, :parts) AS part, draw(k, 32, 1, 50) AS quantity,
        ordered_on(k / 7) + draw(k, 42, 1, 121)::int AS shipped, draw(k, 43, 1, 30)::int AS transit
      FROM generate_series(7, :customers * 70 + 6) k WHERE k % 7 < draw(k / 7, 30, 1, 7) OFFSET 0) line;

CREATE TABLE orders (o_orderkey int NOT NULL, o_custkey int NOT NULL, o_orderstatus varchar(1) NOT NULL,
  o_totalprice numeric(15, 2) NOT NULL, o_orderdate date NOT NULL, o_orderpriority varchar(15) NOT NULL,
  o_clerk varchar(15) NOT NULL, o_shippriority int NOT NULL, o_comment varchar(79) NOT NULL);
-- Every third customer orders nothing.
INSERT INTO orders SELECT k, draw(k, 44, 0, :customers / 3 - 1) * 3 + draw(k, 45, 1, 2), status, total, ordered_on(k),
  pick(k, 46, '1-URGENT', '2-HIGH', '3-MEDIUM', '4-NOT SPECIFIED', '5-LOW'),
  'Clerk#' || lpad(draw(k, 47, 1, :suppliers / 10)::text, 9, '0'), 0, prose(k, 48, 78)
FROM (SELECT l_orderkey AS k, sum(l_extendedprice * (1 + l_tax) * (1 - l_discount)) AS total,
        CASE WHEN min(l_linestatus) = max(l_linestatus) THEN min(l_linestatus) ELSE 'P' END AS status
      FROM lineitem GROUP BY 1 ORDER BY 1) totals;

ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
ALTER TABLE nation ADD PRIMARY KEY (n_nationkey), ADD FOREIGN KEY (n_regionkey) REFERENCES region;
ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey), ADD FOREIGN KEY (s_nationkey) REFERENCES nation;
ALTER TABLE customer ADD PRIMARY KEY (c_custkey), ADD FOREIGN KEY (c_nationkey) REFERENCES nation;
ALTER TABLE part ADD PRIMARY KEY (p_partkey);
ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey), ADD FOREIGN KEY (ps_partkey) REFERENCES part,
  ADD FOREIGN KEY (ps_suppkey) REFERENCES supplier;
ALTER TABLE orders ADD PRIMARY KEY (o_orderkey), ADD FOREIGN KEY (o_custkey) REFERENCES customer;
ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber), ADD FOREIGN KEY (l_orderkey) REFERENCES orders,
  ADD FOREIGN KEY (l_partkey) REFERENCES part, ADD FOREIGN KEY (l_suppkey) REFERENCES supplier;
-- Without these, the correlated subqueries of the hand-written SQL take minutes.
CREATE INDEX ON lineitem (l_partkey, l_suppkey);
CREATE INDEX ON orders (o_custkey);
VACUUM (ANALYZE, FREEZE);
CHECKPOINT;
