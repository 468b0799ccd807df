PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE queue (identity TEXT NOT NULL, last_number INTEGER NOT NULL);
INSERT INTO queue VALUES('G7XDZFULXMDYFZASD7VTSLTRBF',1799065758689277);
CREATE TABLE documents (
  number INTEGER PRIMARY KEY, source TEXT NOT NULL, type TEXT NOT NULL,
  id TEXT, fingerprint INTEGER NOT NULL, content TEXT NOT NULL, body BLOB NOT NULL);
INSERT INTO documents VALUES(1799065758689277,'shop','t','key waiting',1409430644552126459,'{"format":"json","received_at":"2027-01-04T12:29:18.688934307Z","header":{"Content-Length":["16"],"Content-Type":["application/json"],"Idempotency-Key":["waiting"],"Rowdock-Source":["shop"],"X-Note":["sent"]},"id":"key waiting","fingerprint":1409430644552126459,"position":"key waiting"}',X'7b226964223a382c22717479223a387d');
CREATE TABLE totals (source TEXT PRIMARY KEY, documents INTEGER NOT NULL, bytes INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO totals VALUES('shop',1,303);
CREATE INDEX documents_order ON documents (source, number);
CREATE UNIQUE INDEX documents_id ON documents (source, id) WHERE id IS NOT NULL;
CREATE TRIGGER added AFTER INSERT ON documents BEGIN
  INSERT INTO totals VALUES (new.source, 1, octet_length(new.body) + octet_length(new.content))
  ON CONFLICT DO UPDATE SET documents = documents + 1, bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER removed AFTER DELETE ON documents BEGIN
  UPDATE totals SET documents = documents - 1, bytes = bytes - octet_length(old.body) - octet_length(old.content) WHERE source = old.source;
END;
COMMIT;
