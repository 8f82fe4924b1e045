# mpconv_use_profile(), which builds a target with a heap or a sample profile and adds a test that verifies it.

include("${CMAKE_CURRENT_LIST_DIR}/hints.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/profile-flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/verify-options.cmake")

# Sets `clang` to the project's release of clang, and `languages` to those of C and C++ that it compiles.
function(_mpconv_find_clang target)
  set(clang "")
  set(languages "")
  get_target_property(sources ${target} SOURCES)
  foreach(language CXX C)
    string(REGEX MATCH "^[0-9]+" release "${CMAKE_${language}_COMPILER_VERSION}")
    list(JOIN CMAKE_${language}_SOURCE_FILE_EXTENSIONS "|" extensions)
    string(REPLACE "+" "\\+" extensions "${extensions}")
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang" AND (NOT clang OR release EQUAL clang))
      set(clang ${release})
      list(APPEND languages ${language})
    elseif(extensions AND sources MATCHES "\\.(${extensions})(>|;|$)")
      message(WARNING "The ${language} sources of ${target} get no profile from ${CMAKE_${language}_COMPILER}. "
                      "Set CMAKE_${language}_COMPILER to the clang that is to use it.")
    endif()
  endforeach()
  if(NOT clang)
    message(FATAL_ERROR "Only clang reads these profiles. Set CMAKE_CXX_COMPILER or CMAKE_C_COMPILER to it, or call "
                        "mpconv_use_profile() only if CMAKE_CXX_COMPILER_ID is Clang.")
  endif()
  list(JOIN languages "," languages)
  set(clang ${clang} PARENT_SCOPE)
  set(languages ${languages} PARENT_SCOPE)
endfunction()

# Sets `result` to the profile's full path. As with a source, a relative name may be that of a generated file.
function(_mpconv_find_profile result name)
  get_filename_component(path "${name}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_source_file_property(is_generated "${path}" GENERATED)
  if(NOT is_generated)
    get_filename_component(path "${name}" ABSOLUTE)
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Adds the target `watcher`, which runs watch-profile.cmake for all that use the profile. Its property MPCONV_FLAGS has
# the profile's flags, unless the build has yet to make the profile.
function(_mpconv_add_watcher watcher mpconv profile clang has_maker)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/mpconv/${watcher}")
  set(flags "")
  set(generated "")
  get_source_file_property(is_generated "${profile}" GENERATED)
  if(is_generated)
    set(generated "${profile}")
  elseif(NOT has_maker AND EXISTS "${profile}")
    _mpconv_profile_flags(flags "${mpconv}" "${profile}" ${clang})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${profile}" "${folder}/configured-flags")
  elseif(NOT has_maker)
    message(WARNING "There is no file ${profile}. The build will stop unless the profile is there by then.")
  endif()
  file(WRITE "${folder}/configured-flags" "${flags}")
  # Tools that read compile_commands.json need this file before the first build.
  file(APPEND "${folder}/compile.rsp" "")
  add_custom_target(
    ${watcher}
    COMMAND "${CMAKE_COMMAND}" "-DMPCONV=${mpconv}" "-DPROFILE=${profile}" -DCLANG=${clang} "-DFOLDER=${folder}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/watch-profile.cmake"
    DEPENDS ${generated}
    BYPRODUCTS "${folder}/compile.rsp" "${folder}/link.rsp" "${folder}/state"
    COMMENT "Checking ${profile} for changes"
    VERBATIM)
  set_target_properties(${watcher} PROPERTIES MPCONV_FLAGS "${flags}" MPCONV_FOLDER "${folder}")
endfunction()

# Appends the further arguments to a property of the target, under a condition that is a generator expression.
# An installed target must not pass on the paths of this build.
function(_mpconv_append target property condition)
  string(REPLACE ">" "$<ANGLE-R>" values "${ARGN}")
  foreach(value IN LISTS values)
    set_property(TARGET ${target} APPEND PROPERTY ${property} "$<BUILD_INTERFACE:$<${condition}:${value}>>")
  endforeach()
endfunction()

# Adds the test that verifies the profile against the target, with the further arguments as options.
function(_mpconv_add_test name target watcher profile)
  set(options ${ARGN})
  get_target_property(type ${target} TYPE)
  # A program's stacks run through the shared libraries that have its profile. verify cannot read an archive.
  set(binary --binary=$<TARGET_FILE:${target}>)
  if(type STREQUAL "EXECUTABLE")
    list(PREPEND options ${binary} $<GENEX_EVAL:$<TARGET_PROPERTY:${watcher},MPCONV_LIBRARIES>>)
  elseif(type MATCHES "SHARED|MODULE")
    list(PREPEND options ${binary})
    set_property(TARGET ${watcher} APPEND PROPERTY MPCONV_LIBRARIES ${binary})
  endif()
  # CMake 4 would pass on an expression that comes out empty. The property keeps commas from splitting the filter.
  set_property(TARGET ${target} PROPERTY ${watcher}_options ${options})
  get_property(mpconv GLOBAL PROPERTY MPCONV_COMMAND)
  add_test(NAME "${name}"
           COMMAND "${mpconv}" verify "${profile}"
                   "$<FILTER:$<GENEX_EVAL:$<TARGET_PROPERTY:${target},${watcher}_options>>,INCLUDE,.>"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS)
endfunction()

# Builds the target with the profile, and adds its test. docs/build-systems.md is the reference.
function(mpconv_use_profile target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "DEPENDS;VERIFY_OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR file MATCHES "^(DEPENDS|VERIFY_OPTIONS|)$|\\$<")
    list(JOIN ARGV " " given)
    message(FATAL_ERROR " These arguments are wrong: ${given}\n Give one target and one file by its plain name:\n "
                        "mpconv_use_profile(TARGET FILE [DEPENDS TARGET...] [VERIFY_OPTIONS OPTION...])")
  elseif(NOT TARGET "${target}")
    message(FATAL_ERROR "${target} is no target. Call mpconv_use_profile() after add_executable() or add_library().")
  endif()
  # This resolves an alias.
  get_target_property(target ${target} NAME)
  get_target_property(type ${target} TYPE)
  get_target_property(is_imported ${target} IMPORTED)
  if(is_imported OR type MATCHES "INTERFACE|UTILITY")
    message(FATAL_ERROR "${target} compiles nothing. Give the profile to a program or a library of this project.")
  endif()
  get_property(mpconv GLOBAL PROPERTY MPCONV_COMMAND)
  _mpconv_find_clang(${target})
  _mpconv_find_profile(profile "${file}")
  _mpconv_expand_options(options 0 ${arg_VERIFY_OPTIONS})
  _mpconv_threshold_flags(thresholds ${options})

  string(SHA1 watcher "${profile}")
  string(SUBSTRING "mpconv_${watcher}" 0 19 watcher)
  if(NOT TARGET ${watcher})
    _mpconv_add_watcher(${watcher} "${mpconv}" "${profile}" ${clang} "${arg_DEPENDS}")
  endif()
  if(arg_DEPENDS)
    add_dependencies(${watcher} ${arg_DEPENDS})
  endif()
  add_dependencies(${target} ${watcher})
  get_target_property(flags ${watcher} MPCONV_FLAGS)
  get_target_property(folder ${watcher} MPCONV_FOLDER)

  get_target_property(earlier ${target} COMPILE_OPTIONS)
  string(REGEX MATCH "-f(memory-profile|profile-sample)-use=" use "${flags}")
  if(use AND earlier MATCHES "${use}")
    message(FATAL_ERROR "${target} has a profile of this kind already. Add the two up with 'mpconv merge'.")
  endif()
  _mpconv_append(${target} COMPILE_OPTIONS $<COMPILE_LANGUAGE:${languages}> ${flags} ${thresholds}
                 "--config=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/line-tables.cfg" "@${folder}/compile.rsp")
  _mpconv_append(${target} LINK_OPTIONS $<LINK_LANGUAGE:${languages}> "@${folder}/link.rsp")
  _mpconv_deliver_hints(${target} ${clang} ${languages} "${flags}" "${folder}")

  if(NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_BUILD_TYPE
     AND NOT "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS} ${earlier}" MATCHES "-O[1-3sz]")
    message(WARNING "clang uses a profile only when it optimises. Set CMAKE_BUILD_TYPE to Release or RelWithDebInfo.")
  endif()

  get_filename_component(name "${profile}" NAME)
  _mpconv_add_test("mpconv.${target}.${name}" ${target} ${watcher} "${profile}" --for clang-${clang}
                   ${arg_VERIFY_OPTIONS})
  # A gate measures optimised code, so it has nothing to say about a Debug build.
  if(options MATCHES "(^|;)--?(min-hinted|min-match|strict)")
    set_tests_properties("mpconv.${target}.${name}" PROPERTIES DISABLED $<CONFIG:Debug>)
  endif()
endfunction()
