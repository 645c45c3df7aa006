-- Has every kind of state: positions in files and in datagen, slices and queues of windows, strings
-- in keys and in accumulators, an updating aggregation, and staged output.
CREATE TABLE events (
  ts TIMESTAMP(3), k STRING, v INT, WATERMARK FOR ts AS ts - INTERVAL '0.5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv');

CREATE TABLE numbers (id BIGINT, price DECIMAL(10, 2)) WITH (
  'connector' = 'datagen', 'rows-per-second' = '1000000', 'scan.parallelism' = '2',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '1200'
);

CREATE TABLE totals (window_start TIMESTAMP(3), k STRING, n BIGINT, total BIGINT, last_key STRING)
WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');

INSERT INTO totals
SELECT window_start, k, COUNT(*), SUM(v), MAX(k || CAST(v AS STRING))
FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '4' SECOND))
GROUP BY window_start, window_end, k;

SELECT MOD(id, 3) AS k, COUNT(*) AS n, SUM(price) AS total FROM numbers GROUP BY MOD(id, 3);
