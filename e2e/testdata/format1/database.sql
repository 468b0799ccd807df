PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE t (id integer PRIMARY KEY, qty integer CONSTRAINT positive CHECK (qty > 0), note text);
INSERT INTO t VALUES(1,1,NULL);
INSERT INTO t VALUES(3,3,NULL);
INSERT INTO t VALUES(5,5,'sent');
INSERT INTO t VALUES(7,7,'sent');
CREATE TABLE IF NOT EXISTS "rowdock_format" (
  "version" INTEGER NOT NULL
);
INSERT INTO rowdock_format VALUES(1);
CREATE TABLE IF NOT EXISTS "rowdock_tables" (
  "target_table" TEXT NOT NULL,
  "last_load_id" INTEGER NOT NULL,
  PRIMARY KEY ("target_table")
);
INSERT INTO rowdock_tables VALUES('t',0);
CREATE TABLE IF NOT EXISTS "rowdock_loads" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "target_table" TEXT,
  "op" TEXT,
  "run_key" TEXT,
  "name" TEXT,
  "source" TEXT,
  "status" TEXT,
  "load_id" INTEGER,
  "records_read" INTEGER,
  "written" INTEGER,
  "rejected" INTEGER,
  "skipped" INTEGER,
  "inserted" INTEGER,
  "deleted" INTEGER,
  "skips" TEXT,
  "started_at" TIMESTAMPTZ,
  "latest_at" TIMESTAMPTZ,
  "position" INTEGER,
  "digest" INTEGER,
  "first_digest" INTEGER,
  "last_digest" INTEGER,
  "open_length" INTEGER,
  "version" INTEGER,
  "writer" INTEGER,
  "settings" TEXT,
  "replay" TEXT
);
INSERT INTO rowdock_loads VALUES(1,'t','insert','','finished.csv','finished.csv','finished',0,2,1,1,0,1,0,'{}','2027-01-04 12:29:16.365798Z','2027-01-04 12:29:16.398485Z',2,-5236555455972594583,-8820901572420776334,-8954011651827450162,0,2,8885577879200824215,'{"Table":"t","Op":"insert","OpField":"","Key":null,"Extra":"reject","Fields":null,"Constants":null,"Set":null,"Add":null,"Where":"","VersionColumn":"","LoadIDColumn":"","RecordColumn":"","Recover":false,"Mirrors":false,"Semicolons":true,"Timezone":"UTC","Children":null,"Join":null,"Reading":{"format":"","max_record_size":67108864},"Create":"missing","OnError":"reject","MaxRejects":{"Given":false,"Count":0,"Percent":""},"ExceptionTable":"","PreCommit":"","RunKey":"","LoadID":0,"Atomic":false,"DryRun":false,"Refresh":false,"RefreshWhere":"","AllowEmpty":false,"BulkSize":0,"BatchSize":0,"BatchTimeout":1000000000,"Lingers":false,"RetryFor":600000000000}','{"format":"csv","max_record_size":67108864,"csv":{"delimiter":59,"quote":34,"newline":10,"columns":{"names":["id","qty"]}}}');
INSERT INTO rowdock_loads VALUES(2,'t','insert','','stopped.csv','stopped.csv','unfinished',0,1,1,0,0,1,0,'{}','2027-01-04 12:29:16.43639Z','2027-01-04 12:29:16.45085Z',1,7011440819564647016,586874612179061547,586874612179061547,0,1,6454363223669283738,'{"Table":"t","Op":"insert","OpField":"","Key":null,"Extra":"reject","Fields":null,"Constants":null,"Set":null,"Add":null,"Where":"","VersionColumn":"","LoadIDColumn":"","RecordColumn":"","Recover":false,"Mirrors":false,"Timezone":"UTC","Children":null,"Join":null,"Reading":{"format":"","max_record_size":67108864},"Create":"missing","OnError":"stop","MaxRejects":{"Given":false,"Count":0,"Percent":""},"ExceptionTable":"","PreCommit":"","RunKey":"","LoadID":0,"Atomic":false,"DryRun":false,"Refresh":false,"RefreshWhere":"","AllowEmpty":false,"BulkSize":0,"BatchSize":0,"BatchTimeout":1000000000,"Lingers":false,"RetryFor":600000000000}','{"format":"csv","max_record_size":67108864,"csv":{"delimiter":44,"quote":34,"newline":10,"columns":{"names":["id","qty"]}}}');
INSERT INTO rowdock_loads VALUES(3,'t','insert','','t','shop','served',0,0,0,0,0,0,0,'null','2027-01-04 12:29:17.483277Z','2027-01-04 12:29:17.483277Z',0,0,7000811045166373528,0,0,0,0,'{"Table":"t","Op":"insert","OpField":"","Key":null,"Extra":"reject","Fields":[{"Column":"note","With":"$header.X-Note"}],"Constants":null,"Set":null,"Add":null,"Where":"","VersionColumn":"","LoadIDColumn":"","RecordColumn":"","Recover":false,"Mirrors":false,"Timezone":"UTC","Children":null,"Join":null,"Reading":{"format":"","max_record_size":67108864},"Create":"never","OnError":"reject","MaxRejects":{"Given":false,"Count":0,"Percent":""},"ExceptionTable":"","PreCommit":"","RunKey":"","LoadID":0,"Atomic":false,"DryRun":false,"Refresh":false,"RefreshWhere":"","AllowEmpty":false,"BulkSize":0,"BatchSize":0,"BatchTimeout":1000000000,"Lingers":false,"RetryFor":600000000000}','{"format":"json","max_record_size":67108864}');
CREATE TABLE IF NOT EXISTS "rowdock_rejects" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "load_id" INTEGER,
  "target_table" TEXT,
  "source" TEXT,
  "line" INTEGER,
  "record_number" INTEGER,
  "position" TEXT,
  "envelope" TEXT,
  "column_name" TEXT,
  "code" TEXT,
  "cause" TEXT,
  "cause_digest" INTEGER,
  "message" TEXT,
  "raw" BLOB,
  "rejected_at" TIMESTAMPTZ,
  "closed_at" TIMESTAMPTZ,
  "resolution" TEXT
);
INSERT INTO rowdock_rejects VALUES(1,1,'t','finished.csv',3,2,NULL,NULL,NULL,'check','check positive failed',-2935092619250330149,'check positive failed',X'323b2d32','2027-01-04 12:29:16.3805Z',NULL,NULL);
INSERT INTO rowdock_rejects VALUES(2,3,'t','shop',1,2,'key k','{"received_at":"2027-01-04T12:29:17.481447554Z","header":{"X-Note":["sent"]}}',NULL,'check','check positive failed',-2935092619250330149,'check positive failed',X'7b226964223a362c22717479223a2d367d','2027-01-04 12:29:17.492891Z',NULL,NULL);
CREATE TABLE IF NOT EXISTS "rowdock_seen" (
  "id" TEXT NOT NULL,
  "fingerprint" INTEGER,
  "answer" TEXT,
  "expires_at" TIMESTAMPTZ,
  PRIMARY KEY ("id")
);
INSERT INTO rowdock_seen VALUES('390ad29f-4970-a18f-0724-b555e91adb15',7077004354361031171,'{"read":2,"written":1,"rejected":1,"skipped":0,"rejects":[{"line":1,"code":"check","message":"check positive failed"}]}','2126-12-11 12:29:17.493158Z');
CREATE TABLE IF NOT EXISTS "rowdock_positions" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "source" TEXT,
  "part" TEXT,
  "identity" TEXT,
  "position" INTEGER,
  "detail" TEXT,
  "moved_at" TIMESTAMPTZ,
  "version" INTEGER
);
INSERT INTO rowdock_positions VALUES(1,'shop','deferred G7XDZFULXMDYFZASD7VTSLTRBF','',1799065757581826,'','2027-01-04 12:29:17.619824Z',1);
CREATE TABLE IF NOT EXISTS "rowdock_modes" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "source" TEXT,
  "mode" TEXT,
  "changed_at" TIMESTAMPTZ
);
INSERT INTO rowdock_modes VALUES(1,'shop','CLOSED_DEFER','2027-01-04 12:29:18.65792Z');
CREATE TABLE IF NOT EXISTS "rowdock_feeds" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "target_table" TEXT,
  "last_number" INTEGER,
  "keep_seconds" INTEGER
);
INSERT INTO rowdock_feeds VALUES(650380582520654,'t',2,3153600000);
CREATE TABLE IF NOT EXISTS "rowdock_changes" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "feed_id" INTEGER,
  "writer" INTEGER,
  "last_number" INTEGER,
  "changes" TEXT,
  "expires_at" TIMESTAMPTZ
);
INSERT INTO rowdock_changes VALUES(1,650380582520654,0,1,replace('{"op":"insert","source":"shop","document":{"id":5,"qty":5,"note":"sent"}}\n','\n',char(10)),'2126-12-11 12:29:17.493098Z');
INSERT INTO rowdock_changes VALUES(2,650380582520654,0,2,replace('{"op":"insert","source":"shop","document":{"id":7,"qty":7,"note":"sent"}}\n','\n',char(10)),'2126-12-11 12:29:17.615202Z');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('rowdock_loads',3);
INSERT INTO sqlite_sequence VALUES('rowdock_rejects',2);
INSERT INTO sqlite_sequence VALUES('rowdock_feeds',650380582520654);
INSERT INTO sqlite_sequence VALUES('rowdock_changes',2);
INSERT INTO sqlite_sequence VALUES('rowdock_modes',1);
INSERT INTO sqlite_sequence VALUES('rowdock_positions',1);
CREATE INDEX "rowdock_loads_target_table_name" ON "rowdock_loads" ("target_table", "name");
CREATE INDEX "rowdock_loads_target_table_first_digest" ON "rowdock_loads" ("target_table", "first_digest");
CREATE INDEX "rowdock_loads_target_table_id" ON "rowdock_loads" ("target_table", "id");
CREATE INDEX "rowdock_rejects_load_id_id" ON "rowdock_rejects" ("load_id", "id");
CREATE INDEX "rowdock_rejects_load_id_cause_digest_id_closed_at_line" ON "rowdock_rejects" ("load_id", "cause_digest", "id", "closed_at", "line");
CREATE INDEX "rowdock_seen_expires_at" ON "rowdock_seen" ("expires_at");
CREATE UNIQUE INDEX "rowdock_positions_source_part" ON "rowdock_positions" ("source", "part");
CREATE UNIQUE INDEX "rowdock_modes_source" ON "rowdock_modes" ("source");
CREATE UNIQUE INDEX "rowdock_feeds_target_table" ON "rowdock_feeds" ("target_table");
CREATE INDEX "rowdock_changes_feed_id_writer_last_number" ON "rowdock_changes" ("feed_id", "writer", "last_number");
CREATE INDEX "rowdock_changes_expires_at" ON "rowdock_changes" ("expires_at");
COMMIT;
