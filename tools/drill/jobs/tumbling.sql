-- Tumbling windows over files, with a floating-point sum.
CREATE TABLE flights (
  id BIGINT, scheduled TIMESTAMP(3), departed TIMESTAMP(3), carrier STRING, flight INT,
  tailnum STRING, origin STRING, dest STRING, dep_delay INT, arr_delay INT, air_time INT,
  distance INT,
  WATERMARK FOR scheduled AS scheduled - INTERVAL '1' DAY
) WITH (
  'connector' = 'filesystem', 'path' = '${flights}', 'format' = 'csv', 'csv.null-literal' = ''
);

SELECT window_start, origin, COUNT(*), SUM(distance * 1.609344e0), MAX(tailnum)
FROM TABLE(TUMBLE(TABLE flights, DESCRIPTOR(scheduled), INTERVAL '1' HOUR))
GROUP BY window_start, window_end, origin;
