-- Departure delays in minutes, per hour and airport.
CREATE TABLE flights (
  id BIGINT, scheduled TIMESTAMP(3), departed TIMESTAMP(3), carrier STRING, flight INT,
  tailnum STRING, origin STRING, dest STRING, dep_delay INT, arr_delay INT, air_time INT,
  distance INT,
  -- Rows come in order of take-off, so a delayed flight comes long after its scheduled time.
  WATERMARK FOR scheduled AS scheduled - INTERVAL '1' DAY
) WITH (
  'connector' = 'filesystem', 'path' = 'examples/data/flights.csv',
  'format' = 'csv', 'csv.null-literal' = ''
);

SELECT window_start, origin,
       COUNT(*) AS flights,
       COUNT(*) - COUNT(dep_delay) AS cancelled,
       AVG(CAST(dep_delay AS DOUBLE)) AS mean_delay,
       MAX(dep_delay) AS worst_delay
FROM TABLE(TUMBLE(TABLE flights, DESCRIPTOR(scheduled), INTERVAL '1' HOUR))
GROUP BY window_start, window_end, origin;
