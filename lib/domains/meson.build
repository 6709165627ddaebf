sources += files(
  'grid_ctp.c',
  'map.c',
  'taxi.c',
  'taxi_map.c',
)
