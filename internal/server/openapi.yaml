openapi: 3.1.0
info:
  title: Rowdock
  version: "1"
  description: >-
    Writes documents to a SQL database exactly once, and reads them back. The paths with {type} and {name} describe
    every document type and query; those that the caller's token may use are also described one by one.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}]
paths:
  /v1/documents/{type}:
    parameters: [&type {name: type, in: path, required: true, schema: {type: string}}]
    post:
      summary: Write one record or many. The answer comes after the commit.
      parameters:
        - {name: Idempotency-Key, in: header, description: A repeat gets the first answer and writes nothing., schema: {type: string}}
        - {name: Rowdock-Source, in: header, description: The source for which the admin token posts., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: "#/components/schemas/Record"}, {type: array, items: {$ref: "#/components/schemas/Record"}}]
          application/x-ndjson: {}
          text/csv: {}
          text/tab-separated-values: {}
          application/xml: {}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
          application/vnd.apache.parquet: {}
          application/cloudevents+json: {}
          application/cloudevents-batch+json: {}
          text/plain: {}
      responses:
        "200":
          description: No record was rejected; or the document was deferred or discarded, as the source's mode says.
          content:
            application/json:
              schema:
                oneOf:
                  - {$ref: "#/components/schemas/Result"}
                  - {type: object, required: [deferred], properties: {deferred: {const: true}}}
                  - {type: object, required: [discarded], properties: {discarded: {const: true}}}
        "207":
          description: Some records were rejected. A webhook gets this for all, too.
          content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}
        default: &problem {$ref: "#/components/responses/Problem"}
    get:
      summary: List documents in the order of their key.
      description: Filters are column=value, which may be repeated, and column.gt, .gte, .lt, .lte and .null.
      parameters:
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - &cursor {name: cursor, in: query, description: The next of the page before., schema: {type: string}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [documents, next]
                properties:
                  documents: {type: array, items: {$ref: "#/components/schemas/Document"}}
                  next: {type: [string, "null"]}
        default: *problem
  /v1/documents/{type}/{key}:
    parameters: [*type]
    get:
      summary: Read a document with its children.
      parameters: [{name: key, in: path, required: true, description: One part of the path for each of the key's columns., schema: {type: string}}]
      responses:
        "200": {description: The document., content: {application/json: {schema: {$ref: "#/components/schemas/Document"}}}}
        default: *problem
  /v1/queries/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get:
      summary: Run a named query.
      responses:
        "200":
          description: Its rows.
          content: {application/json: {schema: {type: object, required: [rows], properties: {rows: {type: array, items: {type: object}}}}}}
        default: *problem
  /v1/subscriptions/{type}:
    parameters: [*type]
    get:
      summary: Follow a type's committed changes.
      parameters:
        - {name: Last-Event-ID, in: header, schema: {type: string}}
        - {name: after, in: query, description: "An event's id, or oldest. Without either, only new changes come.", schema: {type: string}}
      responses:
        "200": {description: 'Server-sent events, each with the data {"op", "source", "document"}.', content: {text/event-stream: {}}}
        default: *problem
    delete:
      summary: End a feed that is no longer published.
      responses: {"200": &done {description: Done., content: {application/json: {schema: {type: object}}}}, default: *problem}
  /v1/modes:
    get:
      summary: List the processing modes.
      responses:
        "200":
          description: The modes that are set, and the one that holds for each known source.
          content:
            application/json:
              schema:
                type: object
                required: [default_mode, sources]
                properties:
                  default_mode: &mode {$ref: "#/components/schemas/Mode"}
                  system: *mode
                  sources:
                    type: object
                    additionalProperties:
                      type: object
                      required: [mode, from]
                      properties: {mode: *mode, from: &from {enum: [source, system, default]}, own: *mode, changed_at: &time {type: string, format: date-time}}
        default: *problem
  /v1/modes/{source}:
    parameters: [{name: source, in: path, required: true, description: A source's name or SYSTEM., schema: {type: string}}]
    put:
      summary: Set a mode. Closing returns when the writes in flight have ended.
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [mode], properties: {mode: *mode}}}}}
      responses:
        "200": &modeSet
          description: The mode that holds now, and whether the database has the change.
          content:
            application/json:
              schema:
                type: object
                required: [source, mode, from, shared, known]
                properties: {source: &text {type: string}, mode: *mode, from: *from, shared: &flag {type: boolean}, known: *flag}
        default: *problem
    delete:
      summary: Clear a mode.
      responses: {"200": *modeSet, default: *problem}
  /v1/stats:
    get:
      summary: What this instance has done since it started, and how it stands.
      responses:
        "200": {description: The statistics., content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}}
        default: *problem
  /v1/handlers:
    put:
      summary: Change the most database connections.
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [quota], properties: {quota: {type: integer, minimum: 1}}}}}}
      responses:
        "200": {description: The pool., content: {application/json: {schema: {$ref: "#/components/schemas/Handlers"}}}}
        default: *problem
  /v1/reload:
    post:
      summary: Read the configuration again. A bad one is refused, and the old one stays.
      responses: {"200": *done, default: *problem}
  /v1/types:
    get:
      summary: List the document types.
      responses:
        "200":
          description: Their names.
          content: {application/json: {schema: {type: object, required: [types], properties: {types: {type: array, items: *text}}}}}
        default: *problem
  /v1/rejects:
    get:
      summary: List open rejects, oldest first.
      parameters:
        - &table {name: table, in: query, schema: *text}
        - &load {name: load, in: query, schema: &count {type: integer}}
        - &code {name: code, in: query, schema: *text}
        - &cause {name: cause, in: query, schema: *text}
        - *limit
        - *cursor
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [rejects, next]
                properties:
                  next: {type: [integer, "null"]}
                  rejects:
                    type: array
                    items: &reject
                      type: object
                      required: [id, load, table, source, line, code, cause, message, raw, rejected_at]
                      properties:
                        {id: *count, load: *count, table: *text, source: *text, position: *text, line: *count, column: *text, code: *text,
                         cause: *text, message: *text, raw: *text, raw_base64: *text, rejected_at: *time}
        default: *problem
  /v1/rejects/groups:
    get:
      summary: Count open rejects by load and cause.
      parameters: [*table, *load, *code, *cause]
      responses:
        "200":
          description: The groups.
          content:
            application/json:
              schema:
                type: object
                required: [groups]
                properties:
                  groups:
                    type: array
                    items:
                      type: object
                      required: [load, table, source, cause, count, first_line]
                      properties: {load: *count, table: *text, source: *text, cause: *text, count: *count, first_line: *count}
        default: *problem
  /v1/rejects/{id}:
    get:
      summary: Read an open reject, with its text cut at the faulty fields.
      parameters: [{name: id, in: path, required: true, schema: *count}]
      responses:
        "200":
          description: The reject.
          content:
            application/json:
              schema:
                allOf: [*reject]
                required: [parts]
                properties:
                  header: {type: array, items: *text, description: "The fields' names, if the text does not give them."}
                  parts: {type: array, items: {type: object, required: [text], properties: {text: *text, faulty: *flag}}}
        default: *problem
  /v1/rejects/retry:
    post:
      summary: Try open rejects again, by today's document types.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/Selection"}]
              properties:
                overwrite: {type: boolean, description: Allow a record to replace values that may be newer.}
                raw: {type: string, description: New text for the one reject in ids.}
      responses:
        "200": {description: What became of them., content: {application/json: {schema: &counts {$ref: "#/components/schemas/Counts"}}}}
        default: *problem
  /v1/rejects/drop:
    post:
      summary: Close open rejects without writing them.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}}
      responses:
        "200": {description: How many., content: {application/json: {schema: {type: object, required: [dropped], properties: {dropped: *count}}}}}
        default: *problem
  /v1/loads:
    get:
      summary: List the loads of files, newest first.
      parameters: [*table, *load, *limit]
      responses:
        "200": &loads
          description: The loads.
          content:
            application/json:
              schema:
                type: object
                required: [loads]
                properties:
                  loads:
                    type: array
                    items:
                      allOf: [*counts]
                      required: [load, table, file, op, status, open_rejects, started_at, latest_at]
                      properties:
                        {load: *count, table: *text, file: *text, op: *text, run_key: *text, load_id: *count,
                         status: {enum: [unfinished, finished, abandoned]}, open_rejects: *count, started_at: *time, latest_at: *time}
        default: *problem
  /v1/loads/unfinished:
    get:
      summary: List the loads that are running or have stopped, in any process. Their open_rejects is their rejected.
      parameters: [*table, *load, *limit]
      responses: {"200": *loads, default: *problem}
  /v1/uploads:
    post:
      summary: Keep a file for an hour, to preview and load it. Uploads may take max_uploads together.
      parameters: [{name: file, in: query, required: true, description: Its name., schema: *text}]
      requestBody: {required: true, content: {"*/*": {}}}
      responses:
        "200": &uploaded {description: The upload., content: {application/json: {schema: &upload {$ref: "#/components/schemas/Upload"}}}}
        default: *problem
    get:
      summary: List this instance's uploads with the progress of their loads, newest first.
      responses:
        "200":
          description: The uploads.
          content: {application/json: {schema: {type: object, required: [uploads], properties: {uploads: {type: array, items: *upload}}}}}
        default: *problem
  /v1/uploads/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: *text}]
    delete:
      summary: Remove an upload, and stop its load. What that has committed stays.
      responses: {"200": *done, default: *problem}
  /v1/uploads/{id}/preview:
    parameters: [*id]
    get:
      summary: Show how an upload would be read, and its first records as they would be stored.
      description: &settings Further parameters are settings of a load, such as op, key, extra, run_key and delimiter.
      parameters:
        - &document
          name: document
          in: query
          description: A document type. If none is configured, a table, which is created if it is missing. By default it follows the file's name.
          schema: *text
      responses:
        "200":
          description: The preview.
          content:
            application/json:
              schema:
                type: object
                required: [format, records, unreadable, table, op]
                properties:
                  format: *text
                  records: *count
                  unreadable: *count
                  first_unreadable: *text
                  notes: {type: array, items: *text}
                  table: *text
                  op: *text
                  definition: {type: string, description: The SQL that would create the table.}
                  columns: {type: array, items: {type: object, required: [name, type], properties: {name: *text, type: *text}}}
                  rows:
                    type: array
                    items: {type: object, required: [line], properties: {line: *count, reason: *text, values: {type: array, items: {type: [string, "null"]}}}}
        default: *problem
  /v1/uploads/{id}/load:
    parameters: [*id]
    post:
      summary: Start loading an upload as rowdock load would. It runs while the source admin is OPEN.
      description: *settings
      parameters: [*document]
      responses: {"200": *uploaded, default: *problem}
  /:
    get:
      summary: The console.
      security: []
      responses: {"200": {description: Its page., content: {text/html: {}}}}
  /metrics:
    get:
      summary: Metrics for Prometheus.
      responses: {"200": {description: The metrics., content: {text/plain: {}}}, default: *problem}
  /openapi.json:
    get:
      summary: This description.
      responses: {"200": *done, default: *problem}
  /healthz:
    get:
      summary: Whether the process answers.
      security: []
      responses: {"200": *done}
  /readyz:
    get:
      summary: Whether the instance can write or defer.
      security: []
      responses: {"200": *done, default: *problem}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The admin's token or a source's. A webhook's signature stands in for one.}
  responses:
    Problem:
      description: An error. With the title Rejected it has the members of a Result too.
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail, actor]
            properties:
              {type: *text, title: *text, status: *count, detail: *text, actor: {description: Who must act., enum: [sender, operator, mapping_author]}}
  schemas:
    Record: {type: object}
    Document: {type: object}
    Mode: {enum: [OPEN, CLOSED_DEFER, CLOSED_NOERROR, CLOSED_ERROR]}
    Counts:
      type: object
      required: [read, written, rejected, skipped]
      properties: {read: *count, written: *count, rejected: *count, skipped: *count}
    Result:
      allOf: [*counts]
      required: [rejects]
      properties:
        rejects:
          type: array
          maxItems: 100
          items: {type: object, required: [line, code, message], properties: {line: *count, column: *text, code: *text, message: *text}}
    Upload:
      allOf: [*counts]
      required: [id, file, size, status, progress, already_loaded]
      properties:
        {id: *text, file: *text, size: *count, status: {enum: [waiting, loading, loaded, failed]}, table: *text, load: *count,
         progress: {type: number, minimum: 0, maximum: 1}, already_loaded: *flag, message: *text}
    Selection:
      type: object
      properties: {table: *text, load: *count, code: *text, cause: *text, ids: {type: array, items: *count}}
    Handlers:
      type: object
      required: [in_use, idle, quota, separate, waiting]
      properties: {in_use: *count, idle: *count, quota: *count, separate: *count, waiting: *count}
    Traffic:
      allOf: [*counts]
      required: [messages, deferred, discarded, refused, failed]
      properties: {messages: *count, deferred: *count, discarded: *count, refused: *count, failed: *count}
    Stats:
      type: object
      required: [started_at, database, handlers, sources, types, subscribers, queued_bytes]
      properties:
        started_at: *time
        database: {type: object, required: [name, up], properties: {name: *text, up: *flag, error: *text}}
        handlers: {$ref: "#/components/schemas/Handlers"}
        types: &types {type: object, additionalProperties: {$ref: "#/components/schemas/Traffic"}}
        subscribers: *count
        queued_bytes: *count
        sources:
          type: object
          additionalProperties:
            allOf: [{$ref: "#/components/schemas/Traffic"}]
            required: [mode, stopped, queued, queued_bytes, types]
            properties:
              mode: *mode
              stopped: *flag
              kind: {type: string, enum: [nats, kafka, rabbitmq, folder, feed], description: Absent for a source that calls.}
              lag: {type: integer, description: "Messages, files or changes that wait, where this instance knows."}
              standby: {type: boolean, description: Another instance does the source's work.}
              queued: {type: integer, description: Documents in the deferred queue.}
              queued_bytes: *count
              last_error: {type: object, required: [error, at, ongoing], properties: {error: *text, at: *time, ongoing: *flag}}
              types: *types
