check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('unit')
endif

if get_option('benchmarks')
  subdir('bench')
endif
