# Writes OUTPUT, the definition of clgauge::embedded_files(), from the kernels under SOURCE_DIR and from ARCHIVE.
file(GLOB_RECURSE names RELATIVE "${SOURCE_DIR}" "${SOURCE_DIR}/kernels/*")
set(entries "")
foreach(name IN LISTS names ITEMS scripts.zip)
  set(path "${SOURCE_DIR}/${name}")
  if(name STREQUAL "scripts.zip")
    set(path "${ARCHIVE}")
  endif()
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"clgauge/base/embedded.hpp\"

const std::map<std::string, std::string_view>& clgauge::embedded_files() {
  using namespace std::string_view_literals;
  static const std::map<std::string, std::string_view> files{
${entries}  };
  return files;
}
")
