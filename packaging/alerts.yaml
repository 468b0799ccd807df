# Prometheus alert rules to start from, for instances that are scraped as the job rowdock.
groups:
  - name: rowdock
    rules:
      - alert: RowdockDown
        expr: up{job="rowdock"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer, or refuses the token"}

      - alert: RowdockDatabaseDown
        expr: rowdock_database_up == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} cannot reach its database"}

      - alert: RowdockSourceStopped
        expr: rowdock_source_stopped == 1
        labels: {severity: page}
        annotations: {summary: "{{ $labels.source }} has stopped; mend the cause that the console shows, and set it to OPEN"}

      - alert: RowdockSourceFailing
        expr: rowdock_source_failing == 1 unless on (instance, source) rowdock_source_stopped == 1 unless on (instance) rowdock_database_up == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.source }} cannot write; the console shows why"}

      - alert: RowdockDiscarding
        expr: sum by (source) (rate(rowdock_messages_total{outcome="discarded"}[5m])) > 0
        for: 10m
        labels: {severity: page}
        annotations: {summary: "The documents of {{ $labels.source }} are being thrown away"}

      - alert: RowdockLeftClosed
        expr: max by (source) (rowdock_source_mode{mode="OPEN"}) == 0
        for: 2h
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.source }} has been closed for two hours"}

      - alert: RowdockDeferredQueueFilling
        expr: sum by (instance) (rowdock_deferred_bytes) > 8 * 2^30 # max_deferred is 10GiB unless it is set
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} will soon refuse documents; reopen its sources or raise max_deferred"}

      - alert: RowdockManyRejects
        expr: >-
          sum by (source) (rate(rowdock_records_total{outcome="rejected"}[15m]))
          / sum by (source) (rate(rowdock_records_total[15m])) > 0.05
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $value | humanizePercentage }} of the records of {{ $labels.source }} are rejected"}

      - alert: RowdockFallingBehind
        expr: max by (source) (min_over_time(rowdock_source_lag[15m])) > 10000
        labels: {severity: ticket}
        annotations: {summary: "{{ $value | humanize }} or more messages have waited for {{ $labels.source }} for 15 minutes"}

      - alert: RowdockHandlersExhausted
        expr: avg_over_time(rowdock_handlers_waiting[5m]) >= 1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Work waits for connections on {{ $labels.instance }}; look for locks, or raise max_handlers"}
