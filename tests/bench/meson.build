benchmarks = {
  'q_learning': ['q_learning.c'],
  'scale': ['scale.c', 'scale_inputs.c', 'scale_jobs.c'],
  'trees': ['trees.c'],
}

foreach name, benchmark_sources : benchmarks
  executable(name, benchmark_sources, 'bench.c', dependencies: [ppr_dep, math])
endforeach
