documents:
  orders:
    op: upsert
    fields:                        # column: path, where the names differ
      customer_id: customer.id
      country: customer.country
      loaded_from: $source
    children:
      lines: {table: order_lines}  # joined by the foreign key
