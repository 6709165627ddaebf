common = static_library('common', files(run_command('sh', '-c', 'ls common/*.c', check: true).stdout().split()), dependencies: ppr_dep)

programs = []
foreach name : run_command('sh', '-c', 'for f in *.c; do [ -f $f ] && basename $f .c; done; true', check: true).stdout().split()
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
