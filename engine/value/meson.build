# Linked whole: only generated code calls most of these functions.
value = declare_dependency(
  link_whole: static_library('value', 'big.c', 'calendar.c', 'cast.c', 'decimal.c', 'digits.c',
                             'fail.c', 'number.c', 'parse_number.c', 'parse_time.c', 'print.c',
                             'text.c', 'text_case.c', 'type.c', 'utf8.c', 'wide.c',
                             dependencies: base),
  dependencies: [base, libm],
)
