unit_tests += {
  'name': 'doctor',
  'sources': files('test_doctor.c'),
  'dependencies': [doctor, test_support],
}
