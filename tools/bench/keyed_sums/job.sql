-- Large state: the first ${keys} rows make one key each, and every later row updates a random key
-- from ${first_updated} to ${last_updated}. Twelve sums make a key's row wide.
CREATE TABLE updates (id BIGINT, k BIGINT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '1000000000',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '999999999999',
  'fields.k.min' = '${first_updated}', 'fields.k.max' = '${last_updated}'
);

CREATE TABLE markers (k BIGINT, first_id BIGINT, last_id BIGINT, n BIGINT, s0 BIGINT, rest BIGINT)
WITH ('connector' = 'print');

-- One row in 1,024 is printed, so that progress can be timed and checked from outside.
INSERT INTO markers
SELECT k, first_id, last_id, n, s0, s1 + s2 + s3 + s4 + s5 + s6 + s7 + s8 + s9 + s10 + s11
FROM (
  SELECT k, MIN(id) AS first_id, MAX(id) AS last_id, COUNT(*) AS n,
    SUM(id) AS s0, SUM(id + 1) AS s1, SUM(id + 2) AS s2, SUM(id + 3) AS s3,
    SUM(id + 4) AS s4, SUM(id + 5) AS s5, SUM(id + 6) AS s6, SUM(id + 7) AS s7,
    SUM(id + 8) AS s8, SUM(id + 9) AS s9, SUM(id + 10) AS s10, SUM(id + 11) AS s11
  FROM (SELECT id, CASE WHEN id < ${keys} THEN id ELSE k END AS k FROM updates)
  GROUP BY k
)
WHERE MOD(last_id + 1, 1024) = 0;
