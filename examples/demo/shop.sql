-- The order book of a wholesale bakery. All of it is invented.
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL, phone TEXT);
CREATE TABLE delivery (
  id INTEGER PRIMARY KEY,
  customer INTEGER NOT NULL REFERENCES customer (id),
  product TEXT NOT NULL,
  quantity INTEGER NOT NULL,
  baked DATE NOT NULL
);

INSERT INTO customer VALUES
  (1, 'Harbour Café', '555-0101'),
  (2, 'Hillside School', '555-0102'),
  (3, 'Station Kiosk', NULL),
  (4, 'The Reading Room', '555-0104');

INSERT INTO delivery VALUES
  (1, 1, 'almond-croissant', 40, '2026-02-27'),
  (2, 1, 'almond-croissant', 36, '2026-03-03'),
  (3, 1, 'sourdough', 20, '2026-03-03'),
  (4, 2, 'seeded-roll', 150, '2026-03-09'),
  (5, 2, 'seeded-roll', 120, '2026-03-11'),
  (6, 2, 'seeded-roll', 150, '2026-03-16'),
  (7, 3, 'pear-tart', 12, '2026-03-05'),
  (8, 3, 'croissant', 60, '2026-03-05'),
  (9, 4, 'sourdough', 8, '2026-03-10'),
  (10, 4, 'pear-tart', 6, '2026-03-12'),
  (11, 1, 'almond-croissant', 24, '2026-03-06');
