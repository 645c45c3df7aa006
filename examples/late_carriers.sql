-- Running totals per airline. With no window, each change retracts the row printed before.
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

SELECT carrier, COUNT(*) AS late_flights, MAX(arr_delay) AS worst_delay
FROM flights
WHERE arr_delay > 120
GROUP BY carrier;
