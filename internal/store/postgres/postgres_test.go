package postgres_test

import (
	"testing"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/store/postgres"
	"github.com/rowdock/rowdock/internal/store/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, "postgres", func(url string) (store.Store, error) { return postgres.Open(url) })
}
