-- The tables of rowdock.yaml, for SQLite or PostgreSQL.
CREATE TABLE orders (
  id          bigint PRIMARY KEY,
  customer_id bigint NOT NULL,
  country     text,
  placed_at   timestamptz NOT NULL,
  loaded_from text
);

CREATE TABLE order_lines (
  order_id bigint NOT NULL REFERENCES orders,
  sku      text NOT NULL,
  qty      integer NOT NULL CONSTRAINT qty_positive CHECK (qty > 0),
  PRIMARY KEY (order_id, sku)
);
