cc.has_header('xxhash.h', required: true)

dependencies = [math]
private_libs = ['-lm']
if get_option('threads')
  dependencies += dependency('threads')
  private_libs += '-pthread'
endif
if get_option('csv')
  dependencies += cc.find_library('csv', has_headers: 'csv.h')
  private_libs += '-lcsv'
endif

# Each folder includes only from those before it.
sources = []
subdir('base')
subdir('mdp')
subdir('tree')
subdir('transfer')
subdir('learn')
subdir('eval')
subdir('domains')
subdir('io')

private_include = include_directories('.')
symbols = files('ppr.map')

libppr = library(
  'ppr',
  sources,
  c_args: [
    '-DPPR_VERSION="@0@"'.format(meson.project_version()),
    '-DPPR_THREADS=@0@'.format(get_option('threads').to_int()),
    '-DPPR_CSV=@0@'.format(get_option('csv').to_int()),
    '-fno-semantic-interposition',
    '-fno-math-errno',
  ],
  include_directories: [public_include, private_include],
  dependencies: dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'ppr.map',
    '-Wl,-Bsymbolic-functions',
  ],
  link_depends: symbols,
  version: meson.project_version(),
  install: true,
)

ppr_dep = declare_dependency(link_with: libppr, include_directories: public_include)
meson.override_dependency('ppr', ppr_dep)

configure_file(
  input: '../ppr.pc.in',
  output: 'ppr.pc',
  configuration: {
    'prefix': get_option('prefix'),
    'libdir': '${prefix}' / get_option('libdir'),
    'includedir': '${prefix}' / get_option('includedir'),
    'version': meson.project_version(),
    'private_libs': ' '.join(private_libs),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)
