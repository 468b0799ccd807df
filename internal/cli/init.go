package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

type initCommand struct {
	*app
	printOnly bool
	role      string
	tables    []string
}

func (a *app) initCommand() *cobra.Command {
	c := &initCommand{app: a}
	command := &cobra.Command{
		Use: "init", Short: "Create Rowdock's own tables, for a role that may not", Args: cobra.NoArgs,
		Long: "Rowdock creates its own tables on first use. Where the role that loads may not create tables, an\n" +
			"administrator runs init with --role, or the SQL that init --print shows. Either can be repeated.",
		RunE: func(command *cobra.Command, _ []string) error { return c.run(command.Context()) },
	}
	command.Flags().BoolVar(&c.printOnly, "print", false, "show the SQL, and change nothing")
	command.Flags().StringVar(&c.role, "role", "", "the `ROLE` that will load, in MySQL as USER or USER@HOST (default with --print: the one in --db)")
	command.Flags().StringArrayVar(&c.tables, "table", nil, "a `TABLE` that the role may load too; can be repeated")
	return command
}

func (c *initCommand) run(ctx context.Context) error {
	pool, err := c.connect(ctx, "", !c.printOnly)
	if err != nil {
		return err
	}
	defer pool.Close()
	d := pool.Dialect()
	if d.Roles == nil && c.role != "" {
		return document.Mistaken("", "%s has no roles; leave out --role", pool)
	} else if c.role == "" && c.tables != nil && !c.printOnly {
		return document.Mistaken("", "--table needs --role, to say who may load it")
	}
	err = store.Transact(ctx, pool, func(tx store.Tx) error {
		role, schema, err := d.Session(ctx, tx)
		if err != nil {
			return err
		}
		// Every name has its schema, since an administrator's own may be another.
		own := cmp.Or(c.ledgerSchema, schema)
		tables := ledger.Tables(own)
		for _, table := range c.tables {
			name := store.ParseName(table)
			tables = append(tables, store.Name{Schema: cmp.Or(name.Schema, schema), Table: name.Table})
		}
		if c.printOnly {
			definition, err := ledger.Definition(ctx, tx, d, own)
			for _, sql := range append(definition, d.Grants(cmp.Or(c.role, role), tables)...) {
				c.print("%s;", sql)
			}
			return err
		}
		_, err = ledger.Ensure(ctx, tx, d, own)
		for _, sql := range d.Grants(c.role, tables) {
			if err == nil {
				_, err = tx.Query(ctx, sql)
			}
		}
		return err
	})
	if err == nil && !c.printOnly {
		c.say("Rowdock's tables are ready in %s.", pool)
	}
	return err
}
