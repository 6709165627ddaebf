project(
  'ppr',
  'c',
  version: '0.1.0',
  meson_version: '>=1.0.1',
  # c2x is the one name for C23 that every supported Meson knows.
  default_options: ['c_std=c2x', 'warning_level=2', 'buildtype=release', 'default_library=both'],
)

cc = meson.get_compiler('c')
# Clang is accepted for linting and fuzzing.
oldest = {'gcc': '16', 'clang': '22'}.get(cc.get_id(), 'none')
if oldest == 'none' or cc.version().version_compare('<' + oldest)
  error('libppr is C23 and needs GCC 16, not @0@ @1@'.format(cc.get_id(), cc.version()))
endif

add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-D_DEFAULT_SOURCE',
  # Fused multiply-adds would make results depend on the processor.
  '-ffp-contract=off',
  '-Wconversion',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wundef',
  '-Wvla',
  language: 'c',
)

public_include = include_directories('include')
math = cc.find_library('m')

install_subdir('include/ppr', install_dir: get_option('includedir'))
subdir('lib')

if not meson.is_subproject()
  if get_option('examples')
    subdir('examples')
  endif
  subdir('tests')
  subdir('docs')
endif
