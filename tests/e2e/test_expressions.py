"""What expressions and aggregates compute. Each job runs the C compiler, so each checks many."""
import itertools
import json
import random
from decimal import Decimal
from fractions import Fraction

import pytest
from expression_cases import GROUPS, ROW


def table(weir, columns, rows, more=""):
    """Writes the rows, with None for NULL, and returns the statement that declares them as `t`."""
    lines = (",".join("" if field is None else str(field) for field in row) for row in rows)
    weir.write("t.csv", "".join(line + "\n" for line in lines))
    declared = ", ".join(f"{name} {kind}" for name, kind in columns.items())
    return f"""CREATE TABLE t ({declared}{more}) WITH ('connector' = 'filesystem', 'path' = 't.csv',
        'format' = 'csv', 'csv.null-literal' = '', 'csv.header' = 'false');
    """


def one_row(weir, **more):
    columns = ROW | more
    kinds = {name: kind for name, (kind, _) in columns.items()}
    return table(weir, kinds, [[field for _, field in columns.values()]])


def exact_rows(weir, sql):
    """Lists of values, whose numbers keep every digit that was printed."""
    lines = weir.run(sql, "--format", "json").stdout.splitlines()
    return [list(json.loads(line, parse_float=Decimal).values()) for line in lines]


def tagged(values):
    """Python holds that True == 1, and these tests do not."""
    return [(isinstance(value, bool), value) for value in values]


@pytest.mark.parametrize("group", GROUPS)
def test_values(weir, group):
    cases = GROUPS[group]
    [row] = exact_rows(weir, one_row(weir) + f"SELECT {', '.join(cases)} FROM t")
    assert dict(zip(cases, tagged(row))) == dict(zip(cases, tagged(cases.values())))


def test_logic_has_three_values(weir):
    order = [False, None, True]  # AND takes the lesser, and OR the greater
    pairs = list(itertools.product(order, order))
    sql = table(weir, {"a": "BOOLEAN", "b": "BOOLEAN"}, pairs)
    sql += """SELECT a, b, a AND b, a OR b, NOT a, a = b, a IS DISTINCT FROM b, a IS TRUE,
        a IS NOT FALSE, a IS NULL, a IN (b, TRUE) FROM t"""
    rows = exact_rows(weir, sql)
    assert {(a, b) for a, b, *_ in rows} == set(pairs)
    for a, b, *found in rows:
        both, either = sorted([a, b], key=order.index)
        equal = None if None in (a, b) else a == b
        wanted = [both, either, order[2 - order.index(a)], equal, a is not b, a is True]
        assert found == wanted + [a is not False, a is None, max(equal, a, key=order.index)]


def test_where_keeps_only_true(weir):
    sql = table(weir, {"id": "INT", "n": "INT"}, [(1, 0), (2, None), (3, 2), (4, 50)])
    assert exact_rows(weir, sql + "SELECT id FROM t WHERE n <> 0 AND NOT 10 / n < 1") == [[3]]


def rounded(value, places):
    """With halves away from zero."""
    magnitude = Fraction(int(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return magnitude if value >= 0 else -magnitude


def any_decimal(rng, digits, scale):
    value = rng.choice([-1, 1]) * rng.randrange(1, 10 ** rng.randint(1, digits))
    return Decimal(f"{value}E-{scale}")


def test_wide_decimals_agree_with_fractions(weir):
    rng = random.Random(1)
    rows = [(any_decimal(rng, 38, 20), any_decimal(rng, 19, 7)) for _ in range(500)]
    sql = table(weir, {"a": "DECIMAL(38, 20)", "b": "DECIMAL(19, 7)"}, rows)
    found = exact_rows(weir, sql + "SELECT a, b, a < b, a - b, a * b, a / b, a % b, b * b FROM t")
    assert sorted((a, b) for a, b, *_ in found) == sorted(rows)
    for a, b, less, *results in found:
        x, y = Fraction(a), Fraction(b)
        assert less is (x < y)
        for result, exact in zip(results, [x - y, x * y, x / y, x - y * int(x / y), y * y]):
            places = -result.as_tuple().exponent
            assert places >= 6 and Fraction(result) == rounded(exact, places), (a, b)


OVERFLOW = "overflow in {}: the result does not fit "
FAILURES = {
    "big + 1": OVERFLOW + "BIGINT",
    "i * 1000000000": OVERFLOW + "INT",
    "-tiny": OVERFLOW + "TINYINT",
    "ABS(tiny)": OVERFLOW + "TINYINT",
    "(-big - 1) / -1": OVERFLOW + "BIGINT",
    "ROUND(big, -1)": OVERFLOW + "BIGINT",
    "wide * wide": OVERFLOW + "DECIMAL(38, 6)",
    "CAST(big AS INT)": OVERFLOW + "INT",
    "CAST(d / zero AS BIGINT)": OVERFLOW + "BIGINT",
    "CAST(d AS DECIMAL(4, 2))": OVERFLOW + "DECIMAL(4, 2)",
    "CAST(d * 1e300 AS FLOAT)": OVERFLOW + "FLOAT",
    "big * INTERVAL '1' DAY": OVERFLOW + "INTERVAL",
    "ts + INTERVAL '999999' YEAR": OVERFLOW + "TIMESTAMP(3)",
    "i / zero": "division by zero in {}",
    "MOD(price, 0)": "division by zero in {}",
    "CAST(s AS INT)": "cannot read 'Zürich 50%' as INT in {}",
}


def test_a_failure_names_its_expression(weir):
    """The input picks the expression, so that one compiled job serves for all."""
    arms = " ".join(f"WHEN {n} THEN CAST({sql} AS STRING)" for n, sql in enumerate(FAILURES))
    for n, (sql, message) in enumerate(FAILURES.items()):
        job = one_row(weir, pick=("INT", n)) + f"SELECT CASE pick {arms} END FROM t"
        assert message.format(sql) in weir.run(job, status=1).stderr


def test_an_insert_checks_range_and_null(weir):
    insert = """CREATE TABLE narrow (n TINYINT NOT NULL) WITH ('connector' = 'blackhole');
        INSERT INTO narrow SELECT x FROM t"""
    for value, message in [(128, "does not fit TINYINT"), (None, "x is NULL")]:
        job = table(weir, {"id": "INT", "x": "INT"}, [(1, 127), (2, value)]) + insert
        assert message in weir.run(job, status=1).stderr


EVENT_TIME = ", ts AS TO_TIMESTAMP_LTZ(k, 0), WATERMARK FOR ts AS ts"
PER_KEY = """FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY))
    GROUP BY window_start, window_end, k"""

# Floating-point values are quarters, whose sums are exact in any order.
MAKERS = {
    "BOOLEAN": lambda rng: rng.random() < 0.5,
    "TINYINT": lambda rng: rng.randint(-128, 127),
    "INT": lambda rng: rng.randint(-(2**31), 2**31 - 1),
    "BIGINT": lambda rng: rng.randint(-(2**58), 2**58),
    "DECIMAL(30, 2)": lambda rng: any_decimal(rng, 30, 2),
    "FLOAT": lambda rng: Decimal(rng.randint(-999, 999)) / 4,
    "DOUBLE": lambda rng: Decimal(rng.randint(-(10**9), 10**9)) / 4,
    "STRING": lambda rng: rng.choice("aZé") * rng.randint(1, 40),
    "DATE": lambda rng: f"{rng.randint(1900, 2100)}-03-{rng.randint(10, 31)}",
    "TIMESTAMP(3)": lambda rng: f"{rng.randint(1900, 2100)}-03-01 10:00:00.{rng.randint(100, 999)}",
}


def aggregates_of(kind, values):
    """What each aggregate that applies to the type gives for these values, none of them NULL."""
    results = dict(COUNT=len(values), MIN=min(values, default=None), MAX=max(values, default=None))
    if kind in ("BOOLEAN", "STRING", "DATE", "TIMESTAMP(3)"):
        return results
    if not values:
        return results | dict(SUM=None, AVG=None)
    total = sum(map(Fraction, values))
    mean = total / len(values)
    if kind in ("FLOAT", "DOUBLE"):
        mean = pytest.approx(Decimal(float(mean)), rel=Decimal("1e-7"))
    else:
        mean = int(mean) if kind.endswith("INT") else rounded(mean, 6)
    return results | dict(SUM=total, AVG=mean)


def test_aggregates_of_every_type(weir):
    rng = random.Random(2)
    rows = [
        [k] + [make(rng) if k and rng.random() < 0.8 else None for make in MAKERS.values()]
        for k in rng.choices(range(20), k=200)
    ]
    columns = {f"c{n}": kind for n, kind in enumerate(MAKERS, 1)}
    calls = [f"{call}({c})" for c, kind in columns.items() for call in aggregates_of(kind, [])]
    sql = table(weir, {"k": "INT"} | columns, rows, EVENT_TIME)
    found = exact_rows(weir, sql + f"SELECT k, {', '.join(calls)} {PER_KEY}")
    assert sorted(k for k, *_ in found) == list(range(20))
    for k, *results in found:
        wanted = []
        for n, kind in enumerate(MAKERS, 1):
            values = [row[n] for row in rows if row[0] == k and row[n] is not None]
            wanted += aggregates_of(kind, values).values()
        assert dict(zip(calls, results)) == dict(zip(calls, wanted))


@pytest.mark.parametrize("kind, most", [("BIGINT", 2**63 - 1), ("DECIMAL(38, 0)", 10**38 - 1)])
def test_only_the_whole_sum_must_fit(weir, kind, most):
    def job(values):
        sql = table(weir, {"k": "INT", "n": kind}, [(1, n) for n in values], EVENT_TIME)
        return sql + f"SELECT SUM(n) {PER_KEY}"

    assert exact_rows(weir, job([most] * 4 + [-most] * 3)) == [[most]]
    assert "overflow in SUM(n)" in weir.run(job([most, 1]), status=1).stderr


HOSTILE = [
    '"); __builtin_trap(); ("',
    "*/ __builtin_trap(); /*",
    "\\",
    "??/",
    "%s%n%",
    "#error `'",
    "int",
    "scratch",
    "\x7f1é\u2028😀",
]


def quoted(text, quote):
    return quote + text.replace(quote, quote * 2) + quote


def test_hostile_text_stays_text(weir):
    """Each text is a column, an alias, a literal, and so part of comments and messages in the C."""
    texts = {name: name + "\n#error\0011\r\\\n" for name in HOSTILE}
    columns = {quoted(name, "`"): "INT" for name in texts}
    items = ", ".join(
        f"{quoted(text, chr(39))} || CAST({column} + 1 AS STRING) AS {column}"
        for column, text in zip(columns, texts.values())
    )
    sql = table(weir, columns, [range(len(texts))]) + f"SELECT {items} FROM t"
    assert weir.rows(sql) == [{name: f"{texts[name]}{n}" for n, name in enumerate(texts, 1)}]

    for n, column in enumerate(columns):
        table(weir, columns, [[2**31 - 1 if i == n else 0 for i in range(len(texts))]])
        shown = column.replace("\x7f", " ")
        assert f"overflow in {shown} + 1:" in weir.run(sql, status=1).stderr


def test_hostile_text_in_an_aggregation_stays_text(weir):
    name = "*/ \\ \" ??/ %n ' /*"
    column, text = quoted(name, "`"), quoted(name, "'")
    sql = table(weir, {"k": "INT", column: "INT"}, [(1, 2), (1, 3)], EVENT_TIME)
    sql += f"""CREATE VIEW {column} AS
        SELECT SUM({column}) AS {column}, MAX({text}) AS most {PER_KEY}, {text};
        SELECT * FROM {column} WHERE most = {text}"""
    assert weir.rows(sql) == [{name: 5, "most": name}]
