-- Every six hours, the routes with at least 25 flights in the past day.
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

SELECT window_end, origin, dest, COUNT(*) AS flights
FROM TABLE(HOP(TABLE flights, DESCRIPTOR(scheduled), INTERVAL '6' HOUR, INTERVAL '1' DAY))
GROUP BY window_start, window_end, origin, dest
HAVING COUNT(*) >= 25;
