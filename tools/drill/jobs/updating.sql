-- A changelog, in which groups come and go.
CREATE TABLE payments (account INT, amount INT, fee DOUBLE, note STRING) WITH (
  'connector' = 'datagen', 'number-of-rows' = '20000', 'scan.parallelism' = '3',
  'fields.account.min' = '1', 'fields.account.max' = '2000',
  'fields.amount.min' = '-100', 'fields.amount.max' = '100',
  'fields.fee.min' = '0', 'fields.fee.max' = '1',
  'fields.note.length' = '40', 'fields.note.var-len' = 'true', 'fields.note.null-rate' = '0.1'
);

SELECT account, COUNT(*), SUM(amount), AVG(fee), MIN(note)
FROM payments
GROUP BY account
HAVING SUM(amount) > -50;
