-- No state but the positions in the files.
CREATE TABLE flights (
  id BIGINT, scheduled TIMESTAMP(3), departed TIMESTAMP(3), carrier STRING, flight INT,
  tailnum STRING, origin STRING, dest STRING, dep_delay INT, arr_delay INT, air_time INT,
  distance INT
) WITH (
  'connector' = 'filesystem', 'path' = '${flights}', 'format' = 'csv', 'csv.null-literal' = ''
);

CREATE TABLE copies (id BIGINT, departed TIMESTAMP(3), tailnum STRING, dep_delay INT)
WITH ('connector' = 'filesystem', 'path' = 'copies', 'format' = 'json');

INSERT INTO copies SELECT id, departed, tailnum, dep_delay FROM flights;
