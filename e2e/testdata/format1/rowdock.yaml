documents: {t: {publish: true, keep_feed: 36500d, fields: {note: $header.X-Note}}}
keep_keys: 36500d
