support = static_library(
  'support',
  files(
    'support/csv_support.c',
    'support/entrants.c',
    'support/faults.c',
    'support/main.c',
    'support/saved.c',
    'support/saved_samples.c',
    'support/saved_use.c',
    'support/support.c',
    'support/trials.c',
    'support/worlds.c',
  ),
  include_directories: public_include,
  c_args: '-Wno-shadow',
  dependencies: check,
)

suites = [
  'base',
  'bayes',
  'bayes_long',
  'change',
  'coach_from_logs',
  'conformance',
  'conformance_learning',
  'csv_models',
  'csv_sheet',
  'csv_trial',
  'domain',
  'evaluation',
  'evaluation_coverage',
  'experiment',
  'expert',
  'faults',
  'faults_files',
  'j48',
  'learner',
  'limits',
  'paper',
  'parallel',
  'partitions',
  'plan',
  'plan_large',
  'plan_random',
  'rivals',
  'rivals_models',
  'rivals_reference',
  'save',
  'save_damage',
  'save_files',
  'save_format',
  'save_move',
  'save_programs',
  'seapot',
  'sepsis',
  'similarity',
  'tasks',
  'taxi',
  'tree',
  'tutorials',
  'versions',
]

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
      dependencies: [check, dependencies, dependency('libxxhash')],
    ),
    env: {
      'PPR_SOURCE_DIR': meson.project_source_root(),
      'PPR_BUILD_DIR': meson.project_build_root(),
    },
    depends: get_variable('programs', []),
    # Its hundreds of trials reach no code that the others do not, so sanitizers leave it out.
    suite: suite == 'evaluation_coverage' ? 'statistics' : 'unit',
    timeout: 600,
  )
endforeach
