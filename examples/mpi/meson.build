mpich = dependency('mpich', version: '>=4', required: false, include_type: 'system')
if mpich.found()
  programs += executable(
    'grid_ctp_mpi',
    'grid_ctp_mpi.c',
    link_with: common,
    dependencies: [ppr_dep, math, mpich],
  )
endif
