package mysql_test

import (
	"testing"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/store/mysql"
	"github.com/rowdock/rowdock/internal/store/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, "mysql", func(url string) (store.Store, error) { return mysql.Open(url) })
}
