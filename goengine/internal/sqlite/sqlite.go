// Package sqlite queries the read-only SQLite databases of annotation packages.
package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/ioutil"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"psaa/goengine/internal/fileio"
)

// Row is the current row of a query.
type Row = *sqlite3.Stmt

// Database is an open database. It is not safe for concurrent use.
type Database struct {
	file       *os.File // nil for a database in memory
	handle     string
	connection *sqlite3.Conn
	columns    map[string][]string // by table, all in lower case
}

var handleCount atomic.Int64

// Open opens a database on disk or in memory. It takes no locks and writes nothing, so it works on
// read-only and network file systems. Views and triggers, which are code, are disabled.
func Open(file fileio.File) (_ *Database, err error) {
	d := &Database{handle: "psaa" + strconv.FormatInt(handleCount.Add(1), 10), columns: map[string][]string{}}
	var content io.ReaderAt = bytes.NewReader(file.Data)
	if file.Data == nil {
		if d.file, err = os.Open(file.Path); err != nil {
			return nil, err
		}
		content = d.file
	}
	readervfs.Create(d.handle, ioutil.NewSizeReaderAt(content))
	if err := d.connect(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Database) connect() (err error) {
	d.connection, err = sqlite3.OpenFlags("file:"+d.handle+"?vfs=reader", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return wrapError(err)
	}
	for _, feature := range []sqlite3.DBConfig{sqlite3.DBCONFIG_ENABLE_VIEW, sqlite3.DBCONFIG_ENABLE_TRIGGER, sqlite3.DBCONFIG_TRUSTED_SCHEMA} {
		if _, err := d.connection.Config(feature, false); err != nil {
			return wrapError(err)
		}
	}
	const query = `SELECT lower(t.name), lower(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.rootpage > 0`
	return d.Query(query, func(row Row) error {
		table := row.ColumnText(0)
		d.columns[table] = append(d.columns[table], row.ColumnText(1))
		return nil
	})
}

// Close releases the database.
func (d *Database) Close() {
	d.connection.Close()
	readervfs.Delete(d.handle)
	d.file.Close()
}

// HasTable reports whether the database has the table, and the table has all the columns.
func (d *Database) HasTable(table string, columns ...string) bool {
	actual, exists := d.columns[strings.ToLower(table)]
	return exists && !slices.ContainsFunc(columns, func(column string) bool { return !slices.Contains(actual, strings.ToLower(column)) })
}

// MaxRowCount is the limit on the rows of one query.
const MaxRowCount = 1 << 24

// Query calls handleRow for each row that query returns, and stops at the first error.
func (d *Database) Query(query string, handleRow func(Row) error) error {
	statement, _, err := d.connection.Prepare(query)
	if err != nil {
		return wrapError(err)
	}
	defer statement.Close()
	for rowCount := 1; statement.Step(); rowCount++ {
		if rowCount > MaxRowCount {
			return fmt.Errorf("a table of the SQLite database exceeds the limit of %d rows", MaxRowCount)
		}
		if err := handleRow(statement); err != nil {
			return err
		}
	}
	return wrapError(statement.Err())
}

func wrapError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB), errors.Is(err, sqlite3.IOERR):
		return fmt.Errorf("the SQLite database is truncated or corrupt (%w); download the package again", err)
	}
	return fmt.Errorf("cannot query the SQLite database: %w", err)
}
