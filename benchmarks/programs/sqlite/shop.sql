-- A small shop's database: bulk loads, indexes, triggers, joins, reports, updates.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT);
CREATE TABLE product(id INTEGER PRIMARY KEY, title TEXT UNIQUE, price REAL, sold INT);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT, product INT, amount INT, day TEXT);
CREATE INDEX sale_customer ON sale(customer);
CREATE TRIGGER count_sale AFTER INSERT ON sale BEGIN
  UPDATE product SET sold = sold + new.amount WHERE id = new.product;
END;
CREATE VIEW number AS
  WITH RECURSIVE n(i, r) AS (
    SELECT 1, 1 UNION ALL SELECT i + 1, r * 48271 % 2147483647 FROM n)
  SELECT i, r FROM n;

BEGIN;
INSERT INTO customer
  SELECT i, printf('customer %x', r), 'city ' || (r % 60) FROM number LIMIT 4000;
INSERT INTO product
  SELECT i, printf('item %d-%d', r % 97, i), r % 9000 / 100.0, 0 FROM number LIMIT 800;
INSERT INTO sale
  SELECT i, r % 4000 + 1, r / 7 % 800 + 1, r / 11 % 5 + 1,
         date('2020-01-01', '+' || (r / 13 % 700) || ' days')
  FROM number LIMIT 25000;
COMMIT;
CREATE INDEX sale_day ON sale(day, product);
ANALYZE;

SELECT city, count(*), round(sum(amount * price), 2) AS revenue
  FROM sale JOIN customer ON customer.id = customer JOIN product ON product.id = product
  GROUP BY city ORDER BY revenue DESC, city LIMIT 10;
SELECT strftime('%Y-%m', day) AS month, count(DISTINCT customer), sum(amount)
  FROM sale GROUP BY month;
SELECT id, sum(sold) OVER (ORDER BY price, id ROWS 20 PRECEDING) AS run
  FROM product ORDER BY run DESC, id LIMIT 5;
SELECT count(*) FROM customer WHERE name LIKE '%a%1%' AND EXISTS (
  SELECT 1 FROM sale WHERE customer = customer.id AND day BETWEEN '2020-06' AND '2020-09');
SELECT name, (SELECT max(day) FROM sale WHERE customer = customer.id) AS last
  FROM customer ORDER BY last, name LIMIT 5;

BEGIN;
UPDATE sale SET amount = amount + 1, day = date(day, '+1 day') WHERE product % 5 = 0;
DELETE FROM sale WHERE customer IN (SELECT id FROM customer WHERE city GLOB '*[37]');
COMMIT;
SELECT count(*), sum(amount), length(group_concat(day)) FROM sale;
PRAGMA integrity_check;
