package config

import "time"

// committing are the settings of transactions, reruns and bad records.
var committing = []Setting{
	{"on-error", "reject|stop|leave", OnErrorReject, "set bad records aside, stop at the first, or leave bad messages with their sender", OneLoad,
		oneOf([]string{OnErrorReject, OnErrorStop, OnErrorLeave}, func(l *Load) *string { return &l.OnError })},
	{"max-rejects", "N|N%|unlimited", "", "stop rather than have more rejects; within it, the exit status is 0", OneLoad,
		parsed(parseBudget, func(l *Load) *Budget { return &l.MaxRejects })},
	{"exception-table", "NAME", "", "also show rejects in this table, in the target's columns as text", OneLoad,
		text(func(l *Load) *string { return &l.ExceptionTable })},
	{"run-key", "KEY", "", "load again on purpose: loads under different keys know nothing of each other", OneRun,
		text(func(l *Load) *string { return &l.RunKey })},
	{"atomic", "", "", "load each file in one transaction, which any reject beyond --max-rejects undoes", OneLoad,
		onOff(func(l *Load) *bool { return &l.Atomic })},
	{"refresh", "", "", "as --atomic, replacing all the table's rows", OneRun,
		onOff(func(l *Load) *bool { return &l.Refresh })},
	{"refresh-where", "SQL", "", "as --atomic, replacing the rows that match", OneRun,
		text(func(l *Load) *string { return &l.RefreshWhere })},
	{"allow-empty", "", "", "let a file with no records refresh a table", OneRun,
		onOff(func(l *Load) *bool { return &l.AllowEmpty })},
	{"dry-run", "", "", "report what would be written and rejected, and change nothing", OneRun,
		onOff(func(l *Load) *bool { return &l.DryRun })},
	{"pre-commit", "SQL", "", "run this in each transaction before it commits; an error stops the load", AnyRetry,
		text(func(l *Load) *string { return &l.PreCommit })},
	{"bulk-size", "N", "", "the most records in a statement (default: a whole batch)", AnyRetry,
		positive(func(l *Load) *int { return &l.BulkSize })},
	{"batch-size", "N", "", "the most records in a commit (default: a few megabytes of them)", AnyRetry,
		positive(func(l *Load) *int { return &l.BatchSize })},
	{"batch-timeout", "TIME", "1s", "the longest that records from a slow stream wait for their commit; a broker's messages wait only if it is given", OneLoad,
		parsed(ParseDuration, func(l *Load) *time.Duration { l.Lingers = true; return &l.BatchTimeout })},
	{"retry-for", "TIME", "10m", "how long to keep trying through an outage", AnyRetry,
		parsed(ParseDuration, func(l *Load) *time.Duration { return &l.RetryFor })},
}
