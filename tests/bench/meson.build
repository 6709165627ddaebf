benchmarks = {
  'bayes_cost': ['bayes_cost.c'],
  'q_learning': ['q_learning.c'],
  'scale': ['scale.c', 'scale_inputs.c', 'scale_jobs.c'],
  'trees': ['trees.c'],
}

foreach name, benchmark_sources : benchmarks
  executable(name, benchmark_sources, 'bench.c', dependencies: [ppr_dep, math])
endforeach

# It times the planning inside the library, so it links the objects and wraps two of their functions.
executable(
  'seapot',
  'seapot.c',
  objects: libppr.extract_all_objects(recursive: true),
  include_directories: [public_include, private_include],
  link_args: '-Wl,--wrap=ppr_seapot_replan,--wrap=ppr_seapot_solve_all',
  dependencies: dependencies,
)
