package config

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the settings page and the schema anew")

const regenerate = "go test ./internal/config -run Reference -update"

func TestReferenceIsCurrent(t *testing.T) {
	for path, want := range map[string]string{"../../docs/settings.md": settingsPage(), "../../docs/rowdock.schema.json": schemaText()} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is out of date; run: %s", filepath.Base(path), regenerate)
		}
	}
}

// A new table of options, or a new section, must be added to both by hand.
func TestReferenceIsWhole(t *testing.T) {
	declared := regexp.MustCompile(`(?m)(?:Name: |^\t\{|readers\[)"([a-z_-]+)"`)
	page, schema := settingsPage(), schemaText()
	paths, _ := filepath.Glob("*.go")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range declared.FindAllStringSubmatch(string(source), -1) {
			key, ofLoads := Setting{Name: found[1]}.YAMLKey(), has(Settings, found[1])
			if !ofLoads && (!strings.Contains(page, "`"+key) || !strings.Contains(schema, `"`+key+`"`)) {
				t.Errorf("%s declares %s, which settingsPage or schemaText lacks", path, key)
			}
		}
	}
}

func has[S any](options []Option[S], name string) bool {
	return slices.ContainsFunc(options, func(o Option[S]) bool { return o.Name == name })
}

// rows spells options as the rows of a table. more adds cells.
func rows[S any](options []Option[S], name func(Option[S]) string, more func(Option[S]) []string) (text string) {
	code := func(text string) string { return strings.TrimPrefix("`"+text+"`", "``") }
	for _, o := range options {
		cells := []string{code(name(o)), code(o.Default), strings.NewReplacer(`\`, `\\`, "$", `\$`).Replace(o.Help)}
		if more != nil {
			cells = append(cells, more(o)...)
		}
		for _, cell := range cells {
			text += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
		}
		text += "|\n"
	}
	return text
}

func keyRows[S any](options []Option[S]) string {
	return rows(options, func(o Option[S]) string { return o.YAMLKey() + ": " + cmp.Or(o.Arg, "true") }, nil)
}

// without leaves out the options that others has too.
func without[S any](options, others []Option[S]) []Option[S] {
	return slices.DeleteFunc(slices.Clone(options), func(o Option[S]) bool { return has(others, o.Name) })
}

func loadRows(settings []Setting) string {
	return "| Flag | Default | Meaning | Also in |\n| --- | --- | --- | --- |\n" +
		rows(settings, func(s Setting) string { return strings.TrimSpace("--" + s.Name + " " + s.Arg) }, func(s Setting) []string {
			var places []string
			add := func(place string, there bool) {
				if there {
					places = append(places, place)
				}
			}
			add("top", has(defaultSettings, s.Name))
			add("type", has(typeSettings, s.Name))
			add("child", has(childSettings, s.Name))
			add("source", has(sourceSettings, s.Name))
			add("retry", s.Scope >= AnyRetry)
			add("upload", has(UploadSettings, s.Name))
			return []string{strings.Join(places, ", ")}
		})
}

func settingsPage() string {
	const keys = "| Key | Default | Meaning |\n| --- | --- | --- |\n"
	var page strings.Builder
	add := func(title, text, table string) {
		fmt.Fprintf(&page, "%s\n\n%s\n\n%s\n", title, text, table)
	}
	add("# Settings", "<!-- Generated from internal/config by: "+regenerate+" -->\n\n"+
		"A setting has one name: `--batch-size` is `batch_size` in `rowdock.yaml`. Only `--map` and `--constant` differ, as `fields` and\n"+
		"`constants`. Where a flag takes `COLUMN=…`, the key takes a mapping. `${NAME}` in a value is replaced from the environment.\n"+
		"[rowdock.schema.json](rowdock.schema.json) lets an editor complete and check the file.\n\n"+
		"Rowdock also reads these variables:",
		"| Variable | Meaning |\n| --- | --- |\n"+
			"| `ROWDOCK_DB` | The database, unless `--db` or the configuration's `database` names one. |\n"+
			"| `ROWDOCK_LEDGER_SCHEMA` | `--ledger-schema`: where Rowdock's own tables are. |\n"+
			"| `ROWDOCK_SERVER` | `--server`: the server that `rowdock mode` calls. |\n"+
			"| `ROWDOCK_TOKEN` | The admin token, in place of the one in the state folder. |\n")
	add("## Writing", "This and the next two tables are the flags of `rowdock load`. The last column says where else a setting can stand: at\n"+
		"the configuration's top, in a document type, a child or a source, in `rowdock rejects retry`, or with an upload. A source's\n"+
		"setting wins over a type's, and that over the top's.", loadRows(writing))
	add("## Reading", "See [Files and formats](formats.md).", loadRows(reading))
	add("## Committing", "See [Loading](loading.md) and [Rejects](rejects.md).", loadRows(committing))
	add("## Server", "At the top, beside `database`, `documents`, `queries` and `sources`. Each is also a flag of `rowdock serve`.", keys+keyRows(ServerOptions))
	add("## Document types", "Under `documents.NAME`, beside `children` and `publish_to`. `join` is for a child.",
		keys+keyRows(documentOptions)+keyRows(without(childSettings, Settings)))
	add("## Queries", "Under `queries.NAME`.", keys+keyRows(queryOptions))
	add("## Sources", "Under `sources.NAME`.", keys+keyRows(sourceOptions))
	add("### Webhooks", "Under a source's `webhook`.", keys+keyRows(hookOptions))
	add("### Brokers and folders", "In a source that has one of `nats`, `kafka`, `rabbitmq` and `folder`.", keys+keyRows(subscriptionOptions))
	add("### Logging in to a broker", "Under `nats`, `kafka` and `rabbitmq`.", keys+keyRows(accessOptions))
	add("### NATS", "Under `nats`. In `publish_to`, `subject` takes the place of the settings from `stream` on.",
		keys+keyRows(natsOptions)+keyRows(without(natsOutletOptions, natsOptions)))
	add("### Kafka", "Under `kafka`. In `publish_to`, `partition` takes the place of `group`.", keys+keyRows(kafkaOptions)+keyRows(without(kafkaOutletOptions, kafkaOptions)))
	add("### RabbitMQ", "Under `rabbitmq`.", keys+keyRows(rabbitMQOptions))
	add("### Folders", "Under `folder`.", keys+keyRows(folderOptions))
	return strings.TrimSuffix(page.String(), "\n")
}
