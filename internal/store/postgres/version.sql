-- A fingerprint of all that rows and screening depend on, for the table c.
md5(concat(
  c.oid, c.relrowsecurity, c.relhasrules, c.relpersistence,
  ARRAY(SELECT (attname, atttypid, atttypmod, attnotnull, atthasdef, attcollation,
    -- a domain's default and NOT NULL; the built-in types have lower numbers
    CASE WHEN atttypid >= 16384 THEN (SELECT (typdefault, typnotnull)::text FROM pg_type WHERE oid = atttypid) END)
    FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
  ARRAY(SELECT oid FROM pg_attrdef WHERE adrelid = c.oid ORDER BY 1),
  ARRAY(SELECT oid FROM pg_constraint WHERE conrelid = c.oid ORDER BY 1),
  ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid ORDER BY 1),
  ARRAY(SELECT (oid, tgenabled) FROM pg_trigger WHERE tgrelid = c.oid ORDER BY oid)))
