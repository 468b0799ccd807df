package sqlite_test

import (
	"testing"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/store/sqlite"
	"github.com/rowdock/rowdock/internal/store/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, "sqlite", func(url string) (store.Store, error) { return sqlite.Open(url, true) })
}
