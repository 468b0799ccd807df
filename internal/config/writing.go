package config

import "github.com/rowdock/rowdock/internal/document"

var extras = []document.Extra{document.ExtraReject, document.ExtraAdd, document.ExtraIgnore}

// writing are the settings that say what a record does to the tables.
var writing = []Setting{
	{"table", "NAME", "", "the table, or schema.table (default: the file's name without its endings)", OneLoad,
		text(func(l *Load) *string { return &l.Table })},
	{"create", "missing|never", CreateMissing, "whether to create a missing table from the data", OneRun,
		oneOf([]string{CreateMissing, CreateNever}, func(l *Load) *string { return &l.Create })},
	{"op", "OP", string(document.Insert), "what each record does: " + choicesOf(document.Ops, ", "), AnyTable,
		oneOf(document.Ops, func(l *Load) *document.Op { return &l.Op })},
	{"op-field", "FIELD", "", "read each record's operation from this field: a name, or 1 insert, 2 update, 3 delete, 4 upsert", AnyTable,
		text(func(l *Load) *string { return &l.OpField })},
	{"key", "COLUMNS", "", "the columns by which records find their rows (default: the primary key)", AnyTable,
		names(func(l *Load) *[]string { return &l.Key })},
	{"extra", choicesOf(extras, "|"), string(document.ExtraReject), "what to do with a field that has no column", AnyTable,
		oneOf(extras, func(l *Load) *document.Extra { return &l.Extra })},
	{"map", "COLUMN=FIELD", "", "fill a column from a field of another name, or from a path such as customer.id", AnyTable,
		pairs(false, func(l *Load) *[]document.Pair { return &l.Fields })},
	{"constant", "COLUMN=TEXT", "", "give a column the same value in every row", AnyTable,
		pairs(false, func(l *Load) *[]document.Pair { return &l.Constants })},
	{"set", "COLUMN=EXPR", "", "compute a column", AnyTable,
		pairs(false, func(l *Load) *[]document.Pair { return &l.Set })},
	{"where", "EXPR", "", "skip the records for which this is not true", AnyTable,
		text(func(l *Load) *string { return &l.Where })},
	{"add", "COLUMN[=FIELD]", "", "add the field to the column instead of setting it", AnyTable,
		pairs(true, func(l *Load) *[]document.Pair { return &l.Add })},
	{"version-column", "COLUMN", "", "skip a record that is older than the stored row in this column", AnyTable,
		text(func(l *Load) *string { return &l.VersionColumn })},
	{"recover", "", "", "count an insert whose key exists, and a delete whose row is gone, as done already", OneLoad,
		onOff(func(l *Load) *bool { return &l.Recover })},
	{"load-id-column", "COLUMN", "", "change only rows whose value here is below the load id, and stamp them with it", OneLoad,
		text(func(l *Load) *string { return &l.LoadIDColumn })},
	{"load-id", "N", "", "the load id, which also acts as a run key (default: one more than the table's last)", OneRun,
		positive(func(l *Load) *int64 { return &l.LoadID })},
	{"record-column", "COLUMN", "", "stamp the record's number too, so that a key can occur twice in a load", OneLoad,
		text(func(l *Load) *string { return &l.RecordColumn })},
}
