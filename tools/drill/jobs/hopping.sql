-- Hopping windows under so tight a watermark that delayed flights miss some or all of theirs.
CREATE TABLE flights (
  id BIGINT, scheduled TIMESTAMP(3), departed TIMESTAMP(3), carrier STRING, flight INT,
  tailnum STRING, origin STRING, dest STRING, dep_delay INT, arr_delay INT, air_time INT,
  distance INT,
  WATERMARK FOR scheduled AS scheduled - INTERVAL '10' MINUTE
) WITH (
  'connector' = 'filesystem', 'path' = '${flights}', 'format' = 'csv', 'csv.null-literal' = ''
);

SELECT window_start, carrier, COUNT(*), MIN(dep_delay), SUM(arr_delay)
FROM TABLE(HOP(TABLE flights, DESCRIPTOR(scheduled), INTERVAL '15' MINUTE, INTERVAL '1' HOUR))
GROUP BY window_start, window_end, carrier;
