package config

import "time"

// committing are the settings of transactions, reruns and bad records.
var committing = []Setting{
	{Name: "on-error", Arg: "reject|stop|leave", Default: OnErrorReject, Scope: OneLoad, Help: "set bad records aside, stop at the first, or leave bad messages with their sender",
		Set: oneOf([]string{OnErrorReject, OnErrorStop, OnErrorLeave}, func(l *Load) *string { return &l.OnError })},
	{Name: "max-rejects", Arg: "N|N%|unlimited", Scope: OneLoad, Help: "stop rather than have more rejects; within it, the exit status is 0",
		Set: parsed(parseBudget, func(l *Load) *Budget { return &l.MaxRejects })},
	{Name: "exception-table", Arg: "NAME", Scope: OneLoad, Help: "also show rejects in this table, in the target's columns as text",
		Set: text(func(l *Load) *string { return &l.ExceptionTable })},
	{Name: "run-key", Arg: "KEY", Scope: OneRun, Help: "load again on purpose: loads under different keys know nothing of each other",
		Set: text(func(l *Load) *string { return &l.RunKey })},
	{Name: "atomic", Scope: OneLoad, Help: "load each file in one transaction, which any reject beyond --max-rejects undoes",
		Set: onOff(func(l *Load) *bool { return &l.Atomic })},
	{Name: "refresh", Scope: OneRun, Help: "as --atomic, replacing all the table's rows",
		Set: onOff(func(l *Load) *bool { return &l.Refresh })},
	{Name: "refresh-where", Arg: "SQL", Scope: OneRun, Help: "as --atomic, replacing the rows that match",
		Set: text(func(l *Load) *string { return &l.RefreshWhere })},
	{Name: "allow-empty", Scope: OneRun, Help: "let a file with no records refresh a table",
		Set: onOff(func(l *Load) *bool { return &l.AllowEmpty })},
	{Name: "dry-run", Scope: OneRun, Help: "report what would be written and rejected, and change nothing",
		Set: onOff(func(l *Load) *bool { return &l.DryRun })},
	{Name: "pre-commit", Arg: "SQL", Scope: AnyRetry, Help: "run this in each transaction before it commits; an error stops the load",
		Set: text(func(l *Load) *string { return &l.PreCommit })},
	{Name: "bulk-size", Arg: "N", Scope: AnyRetry, Help: "the most records in a statement (default: a whole batch)",
		Set: positive(func(l *Load) *int { return &l.BulkSize })},
	{Name: "batch-size", Arg: "N", Scope: AnyRetry, Help: "the most records in a commit (default: a few megabytes of them)",
		Set: positive(func(l *Load) *int { return &l.BatchSize })},
	{Name: "batch-timeout", Arg: "TIME", Default: "1s", Scope: OneLoad, Help: "the longest that records from a slow stream wait for their commit; a broker's messages wait only if it is given",
		Set: parsed(ParseDuration, func(l *Load) *time.Duration { l.Lingers = true; return &l.BatchTimeout })},
	{Name: "retry-for", Arg: "TIME", Default: "10m", Scope: AnyRetry, Help: "how long to keep trying through an outage",
		Set: parsed(ParseDuration, func(l *Load) *time.Duration { return &l.RetryFor })},
}
