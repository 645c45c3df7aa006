-- Five seconds of made-up readings, of which the hot ones are printed as they come.
CREATE TABLE readings (sensor INT, celsius INT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '100', 'number-of-rows' = '500',
  'fields.sensor.min' = '1', 'fields.sensor.max' = '8',
  'fields.celsius.min' = '0', 'fields.celsius.max' = '100'
);

CREATE TABLE alerts (sensor INT, celsius INT, severity STRING) WITH ('connector' = 'print');

INSERT INTO alerts
SELECT sensor, celsius, CASE WHEN celsius >= 99 THEN 'critical' ELSE 'warning' END
FROM readings
WHERE celsius > 95;
