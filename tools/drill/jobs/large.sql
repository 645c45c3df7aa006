-- Tens of megabytes of state in one open window, and a small result that depends on all of it.
CREATE TABLE readings (taken TIMESTAMP(3), meter BIGINT, watts BIGINT,
                       WATERMARK FOR taken AS taken)
WITH (
  'connector' = 'datagen', 'number-of-rows' = '300000', 'scan.parallelism' = '3',
  'fields.meter.min' = '1', 'fields.meter.max' = '1000000',
  'fields.watts.min' = '0', 'fields.watts.max' = '5000'
);

CREATE VIEW daily AS
SELECT meter, COUNT(*) AS readings, SUM(watts) AS watts, MAX(watts) AS peak
FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(taken), INTERVAL '1' DAY))
GROUP BY window_start, window_end, meter;

SELECT MOD(meter, 100), COUNT(*), SUM(readings), SUM(watts), SUM(peak)
FROM daily
GROUP BY MOD(meter, 100);
