package config

import "github.com/rowdock/rowdock/internal/document"

var extras = []document.Extra{document.ExtraReject, document.ExtraAdd, document.ExtraIgnore}

// writing are the settings that say what a record does to the tables.
var writing = []Setting{
	{Name: "table", Arg: "NAME", Scope: OneLoad, Help: "the table, or schema.table (default: the file's name without its endings)",
		Set: text(func(l *Load) *string { return &l.Table })},
	{Name: "create", Arg: "missing|never", Default: CreateMissing, Scope: OneRun, Help: "whether to create a missing table from the data",
		Set: oneOf([]string{CreateMissing, CreateNever}, func(l *Load) *string { return &l.Create })},
	{Name: "op", Arg: "OP", Default: string(document.Insert), Scope: AnyTable, Help: "what each record does: " + choicesOf(document.Ops, ", "),
		Set: oneOf(document.Ops, func(l *Load) *document.Op { return &l.Op })},
	{Name: "op-field", Arg: "FIELD", Scope: AnyTable, Help: "read each record's operation from this field: a name, or 1 insert, 2 update, 3 delete, 4 upsert",
		Set: text(func(l *Load) *string { return &l.OpField })},
	{Name: "key", Arg: "COLUMNS", Scope: AnyTable, Help: "the columns by which records find their rows (default: the primary key)",
		Set: names(func(l *Load) *[]string { return &l.Key }), Replace: func(l, given *Load) { l.Key = given.Key }},
	{Name: "extra", Arg: choicesOf(extras, "|"), Default: string(document.ExtraReject), Scope: AnyTable, Help: "what to do with a field that has no column",
		Set: oneOf(extras, func(l *Load) *document.Extra { return &l.Extra }), Replace: replaceExtra},
	{Name: "map", Arg: "COLUMN=FIELD", Scope: AnyTable, Help: "fill a column from a field of another name, or from a path such as customer.id",
		Set: pairs(false, func(l *Load) *[]document.Pair { return &l.Fields })},
	{Name: "constant", Arg: "COLUMN=TEXT", Scope: AnyTable, Help: "give a column the same value in every row",
		Set: pairs(false, func(l *Load) *[]document.Pair { return &l.Constants })},
	{Name: "set", Arg: "COLUMN=EXPR", Scope: AnyTable, Help: "compute a column",
		Set: pairs(false, func(l *Load) *[]document.Pair { return &l.Set })},
	{Name: "where", Arg: "EXPR", Scope: AnyTable, Help: "skip the records for which this is not true",
		Set: text(func(l *Load) *string { return &l.Where })},
	{Name: "add", Arg: "COLUMN[=FIELD]", Scope: AnyTable, Help: "add the field to the column instead of setting it",
		Set: pairs(true, func(l *Load) *[]document.Pair { return &l.Add })},
	{Name: "version-column", Arg: "COLUMN", Scope: AnyTable, Help: "skip a record that is older than the stored row in this column",
		Set: text(func(l *Load) *string { return &l.VersionColumn })},
	{Name: "recover", Scope: OneLoad, Help: "count an insert whose key exists, and a delete whose row is gone, as done already",
		Set: onOff(func(l *Load) *bool { return &l.Recover })},
	{Name: "load-id-column", Arg: "COLUMN", Scope: OneLoad, Help: "change only rows whose value here is below the load id, and stamp them with it",
		Set: text(func(l *Load) *string { return &l.LoadIDColumn })},
	{Name: "load-id", Arg: "N", Scope: OneRun, Help: "the load id, which also acts as a run key (default: one more than the table's last)",
		Set: positive(func(l *Load) *int64 { return &l.LoadID })},
	{Name: "record-column", Arg: "COLUMN", Scope: OneLoad, Help: "stamp the record's number too, so that a key can occur twice in a load",
		Set: text(func(l *Load) *string { return &l.RecordColumn })},
}
