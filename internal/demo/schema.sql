CREATE TABLE orders (
  id        INTEGER PRIMARY KEY,
  country   TEXT NOT NULL,
  sku       TEXT NOT NULL,
  qty       INTEGER NOT NULL CONSTRAINT qty_positive CHECK (qty > 0),
  placed_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE shipments (
  id      INTEGER PRIMARY KEY,
  depot   TEXT NOT NULL,
  parcels INTEGER NOT NULL,
  sent_on DATE NOT NULL
);

CREATE TABLE readings (
  sensor   TEXT NOT NULL,
  celsius  REAL NOT NULL,
  taken_at TIMESTAMPTZ NOT NULL
);
