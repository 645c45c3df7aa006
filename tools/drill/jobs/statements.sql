-- Three statements, each with another kind of sink.
CREATE TABLE clicks (clicked TIMESTAMP(3), page INT, visitor BIGINT,
                     WATERMARK FOR clicked AS clicked - INTERVAL '1' SECOND)
WITH (
  'connector' = 'datagen', 'number-of-rows' = '20000', 'rows-per-second' = '200',
  'scan.parallelism' = '4', 'fields.clicked.max-past' = '2 s',
  'fields.page.min' = '1', 'fields.page.max' = '50',
  'fields.visitor.min' = '1', 'fields.visitor.max' = '500'
);
CREATE TABLE views (second_start TIMESTAMP(3), page INT, clicks BIGINT)
WITH ('connector' = 'filesystem', 'path' = 'views', 'format' = 'csv');
CREATE TABLE visitors (visitor BIGINT, clicks BIGINT) WITH ('connector' = 'print');
CREATE TABLE front_page (clicked TIMESTAMP(3), visitor BIGINT) WITH ('connector' = 'blackhole');

INSERT INTO views
SELECT window_start, page, COUNT(*)
FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(clicked), INTERVAL '1' SECOND))
GROUP BY window_start, window_end, page;

INSERT INTO visitors SELECT visitor, COUNT(*) FROM clicks GROUP BY visitor;

INSERT INTO front_page SELECT clicked, visitor FROM clicks WHERE page = 1;
