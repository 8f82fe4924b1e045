# What find_package(mpconv) reads: the imported targets, and mpconv_use_profile().

# With earlier releases, Ninja would see a new profile one build late.
if(CMAKE_VERSION VERSION_LESS 3.21)
  # cmake-lint: disable=C0103
  set(mpconv_FOUND FALSE)
  set(mpconv_NOT_FOUND_MESSAGE "mpconv needs CMake 3.21 or later, and this is ${CMAKE_VERSION}.")
  return()
endif()
cmake_policy(VERSION 3.21...3.25)

# Defines the targets, with the files where they lie now that the prefix may have moved.
function(_mpconv_import)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  include("${here}/installation.cmake")
  # A link such as /lib to /usr/lib is no move.
  get_filename_component(real_here "${here}" REALPATH)
  get_filename_component(real_package "${installed_package}" REALPATH)
  if(real_here STREQUAL real_package)
    set(here "${installed_package}")
  endif()
  foreach(part command headers shared static)
    file(RELATIVE_PATH way "${installed_package}" "${installed_${part}}")
    get_filename_component(${part} "${here}/${way}" ABSOLUTE)
  endforeach()
  if(NOT EXISTS "${command}")
    set(mpconv_FOUND FALSE PARENT_SCOPE)
    set(mpconv_NOT_FOUND_MESSAGE "${command} is missing. Install mpconv again, or move its prefix whole." PARENT_SCOPE)
    return()
  endif()

  add_executable(mpconv::command IMPORTED)
  set_target_properties(mpconv::command PROPERTIES IMPORTED_LOCATION "${command}")
  # Other directories see mpconv_use_profile(), but not the targets.
  set_property(GLOBAL PROPERTY MPCONV_COMMAND "${command}")

  add_library(mpconv::mpconv SHARED IMPORTED)
  get_filename_component(soname "${shared}" NAME)
  set_target_properties(mpconv::mpconv PROPERTIES IMPORTED_LOCATION "${shared}" IMPORTED_SONAME "${soname}")

  add_library(mpconv::static STATIC IMPORTED)
  separate_arguments(dependencies UNIX_COMMAND "${installed_dependencies}")
  set_target_properties(mpconv::static PROPERTIES IMPORTED_LOCATION "${static}")
  set_target_properties(mpconv::static PROPERTIES INTERFACE_LINK_LIBRARIES "${dependencies}")

  set_target_properties(mpconv::mpconv mpconv::static PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${headers}")
endfunction()

if(NOT TARGET mpconv::command)
  _mpconv_import()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/use-profile.cmake")
