-- One table as JSON. $1 is its quoted name; a name that is not there as it was
-- typed is also tried as $2, in lower case, as SQL would fold it.
WITH RECURSIVE c AS (
  SELECT c.*, n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.oid = coalesce(to_regclass($1), to_regclass($2))
), family AS (
  SELECT oid FROM c UNION SELECT relid FROM c, pg_partition_tree(c.oid)
), a AS (
  SELECT a.* FROM c JOIN pg_attribute a ON a.attrelid = c.oid WHERE a.attnum > 0 AND NOT a.attisdropped
), types (oid) AS (
  SELECT atttypid FROM a
  UNION SELECT greatest(t.typbasetype, t.typelem) FROM types JOIN pg_type t USING (oid)
), triggers AS (
  SELECT tgtype FROM pg_trigger WHERE tgrelid = ANY (ARRAY(SELECT oid FROM family)) AND NOT tgisinternal AND tgenabled <> 'D'
)
SELECT json_build_object(
  'Schema', c.nspname, 'Table', c.relname, 'Kind', c.relkind,
  'Version', VERSION,
  'Rules', c.relhasrules,
  'Secured', row_security_active(c.oid),
  'Readable', has_table_privilege(c.oid, 'SELECT'),
  'Inherited', c.relkind = 'r' AND c.relhassubclass,
  'Volatile', EXISTS (SELECT FROM pg_class WHERE oid = ANY (ARRAY(SELECT oid FROM family)) AND (relpersistence = 'u' OR relkind = 'f')),
  -- No row is refused for its size, its encoding, a partition's rules or a generated value.
  'Plain', c.relkind = 'r' AND NOT c.relispartition AND getdatabaseencoding() = 'UTF8' AND (SELECT every(attgenerated = '')
    AND sum(CASE WHEN attlen > 0 THEN attlen + 8 WHEN attstorage = 'p' THEN 8000 ELSE 32 END) < 7500 FROM a),
  'Indexes', (SELECT json_agg(json_build_object('Columns', i.indkey::int2[],
      'Mentions', ARRAY(SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = i.indexrelid AND refobjid = c.oid),
      'Plain', i.indexprs IS NULL AND i.indpred IS NULL AND pg_indexam_has_property((SELECT relam FROM pg_class WHERE oid = i.indexrelid), 'can_order')))
    FROM pg_index i WHERE i.indrelid = c.oid),
  'Triggers', EXISTS (SELECT FROM triggers),
  'Defers', EXISTS (SELECT FROM pg_trigger WHERE tgrelid = ANY (ARRAY(SELECT oid FROM family)) AND tgdeferrable),
  'Before', EXISTS (SELECT FROM triggers WHERE tgtype & 66 <> 0),
  'Types', (SELECT json_object_agg(t.oid, json_build_object(
      'Name', t.typname, 'SQL', format_type(t.oid, -1), 'Base', t.typbasetype::int8, 'Modifier', t.typtypmod,
      'Builtin', t.typnamespace = 'pg_catalog'::regnamespace, 'NotNull', t.typnotnull, 'Default', t.typdefault,
      'Element', CASE WHEN t.typinput = 'array_in'::regproc AND t.typdelim = ',' THEN t.typelem::int8 END,
      'Labels', (SELECT json_agg(enumlabel) FROM pg_enum WHERE enumtypid = t.oid)))
    FROM pg_type t WHERE t.oid = ANY (ARRAY(SELECT oid FROM types))),
  'Columns', (SELECT json_agg(json_build_object(
      'Number', a.attnum, 'Name', a.attname, 'Type', a.atttypid::int8, 'Length', a.attlen, 'Modifier', a.atttypmod, 'NotNull', a.attnotnull,
      'FullType', format_type(a.atttypid, a.atttypmod), 'Generated', a.attgenerated <> '',
      'Default', CASE WHEN a.attidentity <> '' THEN format('nextval(%L)', pg_get_serial_sequence(c.oid::regclass::text, a.attname))
        ELSE (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum) END,
      'Collation', CASE WHEN a.attcollation NOT IN (0, 100) THEN a.attcollation::regcollation::text END,
      'Inexact', (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation)) ORDER BY a.attnum) FROM a),
  'Checks', (SELECT json_agg(json_build_object('Name', conname, 'Columns', conkey, 'SQL', pg_get_expr(conbin, conrelid)) ORDER BY conname)
    FROM pg_constraint k WHERE conrelid = c.oid AND contype = 'c' AND pg_get_constraintdef(k.oid) NOT LIKE '% NOT ENFORCED%'),
  'Keys', (SELECT json_agg(json_build_object(
      'Names', ARRAY(SELECT relname FROM pg_class WHERE oid = i.indexrelid)
        || ARRAY(SELECT (SELECT relname FROM pg_class WHERE oid = relid) FROM pg_partition_tree(i.indexrelid)),
      'Columns', (i.indkey::int2[])[0:i.indnkeyatts - 1], 'Primary', i.indisprimary,
      'Mentions', ARRAY(SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = i.indexrelid AND refobjid = c.oid),
      'Irregular', i.indisexclusion OR NOT i.indisvalid OR i.indpred IS NOT NULL OR i.indexprs IS NOT NULL
        OR pg_get_indexdef(i.indexrelid) ~ '\(.*( COLLATE |_ops\M)|NULLS NOT DISTINCT') ORDER BY i.indexrelid)
    FROM pg_index i WHERE i.indrelid = c.oid AND (i.indisunique OR i.indisexclusion)),
  'References', (SELECT json_agg(json_build_object(
      'Name', conname, 'Columns', conkey,
      'Parent', (SELECT json_build_object('Schema', nspname, 'Table', relname) FROM pg_class p, pg_namespace n WHERE p.oid = confrelid AND n.oid = relnamespace),
      'ParentColumns', ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = n) FROM unnest(confkey) n),
      'Unproven', NOT convalidated,
      'Visible', convalidated AND has_table_privilege(confrelid, 'SELECT') AND NOT row_security_active(confrelid)
        AND has_schema_privilege((SELECT relnamespace FROM pg_class WHERE oid = confrelid), 'USAGE')
        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = k.oid AND tgenabled <> 'O')
        AND current_setting('session_replication_role') <> 'replica') ORDER BY k.oid)
    FROM pg_constraint k WHERE conrelid = c.oid AND contype = 'f'
      AND NOT EXISTS (SELECT FROM pg_constraint up WHERE up.oid = k.conparentid AND up.conrelid = c.oid)),
  'Cascades', (SELECT json_agg((SELECT json_build_object('Schema', nspname, 'Table', relname) FROM pg_class p, pg_namespace n WHERE p.oid = conrelid AND n.oid = relnamespace))
    FROM pg_constraint WHERE confrelid = c.oid AND confdeltype IN ('c', 'n', 'd') AND conparentid = 0))
FROM c
