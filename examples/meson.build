common = static_library(
  'common',
  files('common/arena.c', 'common/cli.c', 'common/coach.c', 'common/readings.c'),
  dependencies: ppr_dep,
)

programs = []
foreach name : [
  'coach_from_logs',
  'coach_from_tree',
  'coach_step',
  'compare',
  'custom_domain',
  'custom_method',
  'embedded',
  'fit_tree',
  'grid_ctp',
  'seapot_taxi',
  'solve_mdp',
  'tutorial_app',
  'tutorial_research',
  'tutorial_trial',
]
  programs += executable(name, name + '.c', link_with: common, dependencies: [ppr_dep, math])
endforeach

if add_languages('cpp', required: false, native: false)
  programs += executable(
    'embed_learner',
    'embed_learner.cpp',
    dependencies: ppr_dep,
    override_options: 'cpp_std=c++11',
  )
endif

subdir('mpi')
