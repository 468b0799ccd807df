# yaml-language-server: $schema=/usr/share/rowdock/rowdock.schema.json
#
# /usr/share/doc/rowdock/settings.md lists the settings. Anyone can read this file, so
# keep secrets in /etc/rowdock/environment, and use them here as ${NAME}.

listen: 127.0.0.1:8470

# Without documents, each table of the database is a document type.
# documents:
#   orders: {op: upsert}
# sources:
#   shop: {token: "${SHOP_TOKEN}", write: [orders]}
