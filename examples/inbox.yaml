documents:
  products: {create: missing, key: sku}
sources:
  inbox: {folder: {path: inbox, marker: .ok}, document: products}
