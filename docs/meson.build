doxygen = find_program('doxygen', required: get_option('docs'))
if doxygen.found()
  doxyfile = configure_file(
    input: 'Doxyfile.in',
    output: 'Doxyfile',
    configuration: {
      'version': meson.project_version(),
      'source': meson.project_source_root(),
      'output': meson.current_build_dir(),
    },
  )
  run_target('docs', command: [doxygen, doxyfile])
endif
