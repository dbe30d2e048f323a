package main

// The code samples are built with this module's go.mod, and use the pool.
import _ "github.com/jackc/pgx/v5/pgxpool"
