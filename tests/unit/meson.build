support = static_library(
  'support',
  files(run_command('sh', '-c', 'ls support/*.c', check: true).stdout().split()),
  include_directories: public_include,
  c_args: '-Wno-shadow',
  dependencies: check,
)

suites = run_command('sh', '-c', 'basename -s .c *.c', check: true).stdout().split()

# The suites link the library's objects, so that they can reach its insides too.
insides = static_library('insides', objects: libppr.extract_all_objects(recursive: true))

foreach suite : suites
  test(
    suite,
    executable(
      'test_' + suite,
      suite + '.c',
      # The library's own headers name their contexts as the tests' global is named.
      c_args: '-Wno-shadow',
      link_with: support,
      link_whole: insides,
      include_directories: [public_include, private_include],
      dependencies: [check, dependencies],
    ),
    env: {
      'PPR_SOURCE_DIR': meson.project_source_root(),
      'PPR_BUILD_DIR': meson.project_build_root(),
    },
    depends: get_variable('programs', []),
    suite: 'unit',
    timeout: 600,
  )
endforeach
