sources += files(
  'c45.c',
  'descend.c',
  'dt_equal.c',
  'fit.c',
  'prune.c',
  'reach.c',
  'shelf.c',
  'split.c',
  'training.c',
  'tree.c',
  'tree_save.c',
  'write.c',
)
