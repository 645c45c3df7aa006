-- For Flink this comes before job.sql, and hides its table of the same name. Flink's sequence
-- generator keeps every value still to come in its state, which would add to the restore.
CREATE TEMPORARY TABLE updates (id BIGINT, k BIGINT) WITH (
  'connector' = 'filesystem', 'path' = '${input}', 'format' = 'csv',
  'source.monitor-interval' = '50 ms'
);
