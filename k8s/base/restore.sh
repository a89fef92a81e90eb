#!/bin/sh
# Usage: restore.sh DUMP
# Restores it into a new database, which takes the name in ANNAE_DATABASE_URL only once it is whole.
set -eu
dump=${1:?name a dump}

url_of() {
    case $ANNAE_DATABASE_URL in
    *\?*) echo "$ANNAE_DATABASE_URL&dbname=$1" ;;
    *) echo "$ANNAE_DATABASE_URL?dbname=$1" ;;
    esac
}
sql() {
    psql --no-psqlrc --quiet --tuples-only --no-align --command="$2" "$1"
}

name=$(sql "$ANNAE_DATABASE_URL" 'SELECT current_database()')
server=$(url_of postgres)
stamp=$(date -u +%Y%m%d%H%M%S)
new="${name}_new_$stamp"
old="${name}_replaced_$stamp"

sql "$server" "CREATE DATABASE \"$new\""
trap 'sql "$server" "DROP DATABASE \"$new\""; echo "Nothing was changed." >&2' EXIT
pg_restore --no-owner --exit-on-error --dbname="$(url_of "$new")" "$dump"
# One transaction, which PostgreSQL refuses while a server is still connected.
sql "$server" "ALTER DATABASE \"$name\" RENAME TO \"$old\"; ALTER DATABASE \"$new\" RENAME TO \"$name\""
trap - EXIT
echo "Restored $dump. What it replaced is the database $old: drop that once you no longer need it."
