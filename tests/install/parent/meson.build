project('parent', 'c', default_options: ['c_std=c99'])

# The smallest build, as a device would have it.
small = ['threads=false', 'csv=false', 'default_library=shared']
executable('consumer', 'consumer.c', dependencies: dependency('ppr', fallback: 'ppr', default_options: small))
