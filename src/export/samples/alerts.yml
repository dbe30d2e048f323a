groups:
  - name: distributed-lock
    rules:
      - alert: LockLost
        expr: increase(lock_lost_total[5m]) > 0
        labels: { severity: page }
      - alert: UnlockFailed
        expr: increase(lock_unlock_fail_total[5m]) > 0
        labels: { severity: page }
      - alert: LockCallsFail
        expr: rate(lock_acquire_fail_total[5m]) > 1
        for: 5m
      - alert: LockWaitIsLong
        expr: histogram_quantile(0.99, sum by (le) (rate(lock_wait_seconds_bucket[5m]))) > 0.2
        for: 5m
