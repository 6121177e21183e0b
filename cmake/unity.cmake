# Compiles a target's sources one folder at a time. Most of a file's time goes into the headers of Boost.Compute and the
# standard library, so this halves the build, and does more for clang-tidy. In return, a name in an anonymous
# namespace must be unique within its folder.
function(clgauge_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder "${folder}" NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${folder}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
